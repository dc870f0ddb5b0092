// A request beside what was sent in its place, which is all that the reader card shows.
import type { FormatName, Transcript } from '../../src/formats/format.ts';
import { readTranscript } from '../../src/formats/read.ts';
import { groupMessages } from '../../src/history/units.ts';
import { type Compacted, type MessageScore, recall, score } from '../../src/index.ts';
import { heldMessages, outcomesOf } from './outcomes.ts';
import type { Detail, MessageView, Outcome, Section } from './protocol.ts';
import { sectionsOf } from './sections.ts';
import { messageText, searchable, viewOf, wholeMessages } from './texts.ts';

/** One score for each whole message: that of its most salient piece, with the tokens of them all. */
function wholeScores(scores: readonly MessageScore[]): MessageScore[] {
  return [...Map.groupBy(scores, ({ message }) => message).values()].map((pieces) => ({
    ...pieces.reduce((best, piece) => (piece.score > best.score ? piece : best)),
    tokens: pieces.reduce((sum, { tokens }) => sum + tokens, 0),
  }));
}

export class Comparison {
  readonly request: unknown;
  readonly transcript: Transcript;
  readonly texts: readonly string[];
  readonly views: readonly MessageView[];
  #searchable?: readonly string[];
  /** Tokens depend on the model. */
  #scored?: { readonly model: string | undefined; readonly scores: readonly MessageScore[] };
  #latest?: { readonly sent: Transcript; readonly held: readonly number[][] };

  constructor(request: unknown, format?: FormatName) {
    this.request = request;
    this.transcript = readTranscript(request, format);
    const messages = wholeMessages(this.transcript);
    const { callOf } = groupMessages(this.transcript.messages);
    this.texts = messages.map(messageText);
    this.views = messages.map((message) => viewOf(message, callOf));
  }

  /** Takes what was sent, and says what became of each message. */
  compareWith({ body, report }: Compacted<unknown>, model: string | undefined): Outcome[] {
    const { format } = report;
    if (!this.#scored || this.#scored.model !== model)
      this.#scored = { model, scores: wholeScores(score(this.request, { format, model })) };
    this.#latest = { sent: readTranscript(body, format), held: heldMessages(report) };
    return outcomesOf(report, this.#scored.scores);
  }

  detail(index: number): Detail {
    const original = this.texts[index];
    const place = this.#latest?.held.findIndex((sources) => sources.includes(index)) ?? -1;
    if (!this.#latest || place < 0) return { original };
    const messages = wholeMessages(this.#latest.sent);
    const sent = messageText(messages[place]);
    const firstAdded = this.#latest.held.slice(0, place).findLastIndex((sources) => sources.length > 0) + 1;
    const addedBefore = messages.slice(firstAdded, place).map(messageText).join('\n\n');
    return { original, ...(sent !== original && { sent }), ...(addedBefore && { addedBefore }) };
  }

  sections(): Section[] {
    return this.#latest ? sectionsOf(this.transcript, this.texts, this.#latest.sent, this.#latest.held) : [];
  }

  search(text: string): number[] {
    this.#searchable ??= this.views.map(({ speaker, preview }, i) =>
      searchable(`${speaker} ${preview} ${this.texts[i]}`),
    );
    const wanted = searchable(text);
    return this.#searchable.flatMap((each, index) => (each.includes(wanted) ? index : []));
  }

  recall(referenceOrQuery: string): { text: string; messages: number[] } {
    const { text, passages } = recall(this.request, referenceOrQuery, { format: this.transcript.format.name });
    const messages = passages.map(({ message }) => this.transcript.split?.origins[message] ?? message);
    return { text, messages: [...new Set(messages)] };
  }
}
