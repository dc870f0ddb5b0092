// The look-ups that the model makes in answering one request of the caller's. A round is one reply that calls the
// recall tool and no other, with its answers.
import { ContextfoldError } from '../../errors.ts';
import type { Json } from '../../formats/format.ts';
import { FORMATS, readTranscript } from '../../formats/read.ts';
import { objectIn } from '../../formats/replies/framing.ts';
import { callsOf } from '../../formats/replies/replies.ts';
import type { ReplyFormat, ToolCall } from '../../formats/replies/reply-format.ts';
import { fieldsOf, objectsIn } from '../../formats/shape.ts';
import { countRequest, recall } from '../../index.ts';
import { modelFor } from '../../models/model.ts';
import { lookUpLimit } from '../../recall/reserve.ts';
import { recallTool } from '../../recall/tool.ts';
import type { Edit } from '../../report.ts';
import { RECALL_TOOL } from '../../text/markers.ts';
import type { CompactedCall } from '../compacting.ts';
import { type HiddenTurns, type Placed, type Restored, turnKey } from './hidden-turns.ts';
import type { StoredResponses } from './stored-responses.ts';

/** The rounds that are answered. One more is turned down, and the request after that goes without the tool. */
const MAX_ROUNDS = 4;
const MAX_CALLS = 8;
/** `recall` cannot answer in fewer tokens. */
const LEAST_TOKENS = 50;
/** To give a look-up this many tokens, those of earlier turns make way. */
const USEFUL_TOKENS = 1000;

const NO_QUERY = 'Give `query`: a ref from a marker, or some words to look for.';
const NO_MORE = '[No more look-ups are possible before your next step. Go on with what you have.]';

const isLookUp = ({ name }: ToolCall): boolean => name === RECALL_TOOL;

/** What an adapter remembers of look-ups from one request to the next. */
interface Memory {
  readonly turns: HiddenTurns;
  readonly responses: StoredResponses;
}

export class LookUps {
  readonly replies: ReplyFormat;
  readonly #call: CompactedCall;
  readonly #memory: Memory;
  /** The provider's ids for the replies so far. */
  readonly #ids: unknown[] = [];
  readonly #history: bigint;
  readonly #count: number;
  /** The compacted request's messages, and the field that lists them. */
  readonly #compacted: readonly Placed[];
  readonly #listKey: string;
  #restored: readonly Restored[];
  #thinkingEnd: number;
  readonly #rounds: { readonly reply: readonly Json[]; answers: readonly Json[] }[] = [];

  constructor(call: CompactedCall, replies: ReplyFormat, memory: Memory) {
    const { messages, listKey } = readTranscript(call.body, call.options.format);
    const found = memory.turns.find(call, replies);
    this.replies = replies;
    this.#call = call;
    this.#memory = memory;
    this.#history = found.history;
    this.#count = found.count;
    this.#compacted = messages.map(({ raw }, at) => ({ raw, source: call.report.sources[at] }));
    this.#listKey = listKey;
    this.#restored = found.restored;
    this.#thinkingEnd = found.thinkingEnd;
  }

  /** The first request: the compacted one with the tool, and with the look-ups of earlier turns as far as they fit. */
  first(): CompactedCall {
    let call = this.next();
    // A request for a summary repeats one that was sent, so it must not change.
    while (!call.report.fits && call.purpose === 'reply' && this.#makeWay(this.#count)) call = this.next();
    return call;
  }

  /** The request that holds all rounds so far. */
  next(): CompactedCall {
    const call = this.#call;
    const placed = [...this.#compacted];
    for (const { from, to, messages } of this.#restored.toReversed()) placed.splice(from, to - from, ...messages);
    placed.push(...this.#roundMessages().map((raw) => ({ raw, source: this.#count })));
    const plain = { ...call.body, [this.#listKey]: placed.map(({ raw }) => raw) };
    const offersTool = this.#rounds.length <= MAX_ROUNDS;
    const body = (offersTool && this.replies.withTool(plain, recallTool(call.options.format))) || plain;

    const { report } = call;
    const tokensAfter = countRequest(body, call.options).total;
    const edit: Edit = {
      message: 0,
      path: 'tools',
      action: 'added',
      pass: 'recall',
      reason: 'the recall tool, and the look-ups made with it since the last cut',
      tokensSaved: report.tokensAfter - tokensAfter,
      lossless: true,
    };
    // Older Claude models take thinking behind any prefix, and want that of an open tool round kept.
    const isLenient = !report.bindsThinking && modelFor(call.options.model, report.format).family === 'claude';
    return {
      ...call,
      body,
      purpose: this.#rounds.length ? 'recall' : call.purpose,
      thinkingEnd: Math.max(isLenient ? 0 : this.#thinkingEnd, call.thinkingEnd ?? 0),
      report: {
        ...report,
        tokensAfter,
        fits: tokensAfter <= this.#budget,
        sources: placed.map(({ source }) => source),
        edits: [...report.edits, edit],
      },
    };
  }

  /**
   * Takes in a reply, and says whether it is a round, after which `next` must be sent. If not, it is the last, and the
   * turn is remembered. `isStreamed` says that the caller has seen the text of the rounds too.
   */
  take(whole: Json, isStreamed: boolean): boolean {
    try {
      return this.#take(whole, isStreamed);
    } catch (error) {
      // A reply that cannot be read as a turn cannot be sent back either. It is for the caller to judge.
      if (ContextfoldError.is(error)) return false;
      throw error;
    }
  }

  #take(whole: Json, isStreamed: boolean): boolean {
    const { replies } = this;
    const reply = replies.turnOf(whole, this.#call.body);
    const calls = callsOf(replies, reply);
    this.#ids.push(whole.id);
    const isAnswered = calls.some(isLookUp) && replies.isComplete(whole) && this.#rounds.length <= MAX_ROUNDS;
    const answers = isAnswered ? this.#answer(reply, calls.filter(isLookUp)) : [];
    if (isAnswered && calls.every(isLookUp)) {
      this.#rounds.push({ reply, answers });
      // Taking the tool away changes what all thinking was signed for.
      if (this.#rounds.length > MAX_ROUNDS) this.#thinkingEnd = this.#count + 1;
      return true;
    }
    if (!isAnswered && !this.#rounds.length) return false;

    const last = isAnswered ? reply : replies.turnOf(replies.withoutTool(whole, RECALL_TOOL), this.#call.body);
    const shown = [...(isStreamed ? this.#rounds.flatMap((round) => round.reply) : []), ...last];
    const parts = shown.flatMap((message) => FORMATS[this.#call.options.format].readMessage(message, 'reply').parts);
    const positions = calls.flatMap((call, position) => (isLookUp(call) ? position : []));
    const turn = {
      rounds: this.#roundMessages(),
      reply: last,
      answers: answers.map((message, at) => ({ position: positions[at], message })),
    };
    this.#memory.responses.keep(this.#call, this.#ids, answers);
    this.#memory.turns.keep(turnKey(this.#history, parts), { turn, thinkingEnd: this.#thinkingEnd });
    return false;
  }

  /** After the provider found the last round too long, replaces its answers. */
  withdrawAnswers(): void {
    const round = this.#rounds[this.#rounds.length - 1];
    round.answers = callsOf(this.replies, round.reply).map((call) => this.replies.resultMessage(call, NO_MORE));
  }

  get #budget(): number {
    return this.#call.report.budget ?? Number.POSITIVE_INFINITY;
  }

  #roundMessages(): Json[] {
    const { resultsKey } = this.replies;
    return this.#rounds.flatMap(({ reply, answers }) => {
      if (!resultsKey) return [...reply, ...answers];
      return [...reply, { ...answers[0], [resultsKey]: answers.flatMap((answer) => objectsIn(answer[resultsKey])) }];
    });
  }

  /**
   * Drops the look-ups of earlier turns for good, those of the latest turn last, and says whether there were any. That
   * changes the prefix, so the thinking in the first `thinkingEnd` messages goes too.
   */
  #makeWay(thinkingEnd: number): boolean {
    const older = this.#restored.filter(({ isLatest }) => !isLatest);
    const leaving = older.length ? older : this.#restored;
    if (!leaving.length) return false;
    this.#thinkingEnd = Math.max(this.#thinkingEnd, thinkingEnd);
    for (const { key } of leaving) this.#memory.turns.keep(key, { thinkingEnd: this.#thinkingEnd });
    this.#restored = this.#restored.filter((each) => !leaving.includes(each));
    return true;
  }

  /** The tokens of the budget that would be left after one more round. */
  #tokensLeft(reply: readonly Json[], answers: readonly Json[]): number {
    this.#rounds.push({ reply, answers });
    const { tokensAfter } = this.next().report;
    this.#rounds.pop();
    return this.#budget - tokensAfter;
  }

  /** One message for each look-up, as long as the budget allows. */
  #answer(reply: readonly Json[], calls: readonly ToolCall[]): Json[] {
    const round = this.#rounds.length + 1;
    const answersWithin = (tokens: number): Json[] =>
      calls.map((call, at) => {
        const found = tokens >= LEAST_TOKENS && at < MAX_CALLS && this.#lookUp(call, tokens);
        const text = found && round === MAX_ROUNDS ? `${found}\n\n${NO_MORE}` : found || NO_MORE;
        return this.replies.resultMessage(call, text);
      });
    const refusals = answersWithin(0);
    if (round > MAX_ROUNDS) return refusals;

    const answered = Math.min(calls.length, MAX_CALLS);
    this.#call.tally.recalls += answered;
    let available = this.#tokensLeft(reply, refusals);
    while (available < Math.min(USEFUL_TOKENS, this.#budget / 8) && this.#makeWay(this.#count + 1)) {
      available = this.#tokensLeft(reply, refusals);
    }
    // `recall` counts in o200k tokens, and the budget in the model's, so an answer that turns out too long is redone.
    let tokens = Math.floor(Math.min(lookUpLimit(this.#budget), available / answered));
    while (tokens >= LEAST_TOKENS) {
      const answers = answersWithin(tokens);
      const left = this.#tokensLeft(reply, answers);
      if (left >= 0) return answers;
      tokens = Math.floor((0.9 * tokens * available) / (available - left));
    }
    return refusals;
  }

  #lookUp({ input }: ToolCall, maxTokens: number): string {
    const { query } = fieldsOf(typeof input === 'string' ? objectIn(input) : input);
    if (typeof query !== 'string' || !query.trim()) return NO_QUERY;
    const { format, engine } = this.#call.options;
    // A result may not be blank, and an original may.
    const { text } = recall(this.#call.request, query, { format, engine, maxTokens });
    return text.trim() ? text : 'The original is empty.';
  }
}
