// Has one summary written, by the conversation's own model or by the user's summariser, and checks it.
import { scoreOn } from '../../api.ts';
import { createCounter } from '../../counting/counter.ts';
import { notesFor } from '../../fold/notes-for.ts';
import type { Json } from '../../formats/format.ts';
import type { Filed } from '../../state/record.ts';
import { acceptedText, leastTokens, runSummariser, shortenedTo } from '../../summaries/check.ts';
import { tokensInBlock } from '../../summaries/note.ts';
import { summaryReserve, tokensWithin } from '../../summaries/size.ts';
import type { SummaryInput } from '../../summaries/summariser.ts';
import type { CompactedCall } from '../compacting.ts';
import type { Send } from '../send.ts';
import { askOwnModel } from './own-model.ts';

export interface Assignment {
  /** The request to summarise, and how many of the caller's messages it stands for. */
  readonly before: CompactedCall;
  readonly end: number;
  /** The summary that the new one takes in, and whether `before` shows it. */
  readonly earlier?: Filed<string>;
  readonly isEarlierShown?: boolean;
  readonly timeoutMs: number;
  readonly send: Send;
}

/** What a summariser reads: all that the earlier summary does not stand for, and all that the model still saw. */
function rangeOf({ before, end, earlier }: Assignment): Pick<SummaryInput, 'messages' | 'notes'> {
  const { request, transcript, report, options, tokenizer } = before;
  const shown = new Set(report.sources);
  const scores = new Map(scoreOn(tokenizer)(request, options).map(({ message, score }) => [message, score]));
  const messages = transcript.messages
    .slice(0, end)
    .flatMap(({ role, parts, raw }, index) =>
      index >= (earlier?.count ?? 0) || shown.has(index)
        ? { role, parts, raw, index, stays: role === 'system', score: scores.get(index) ?? 0 }
        : [],
    );
  const { format, model, modelInfo, counter, engine } = options;
  const raws: Json[] = messages.map(({ raw }) => raw);
  return {
    messages,
    notes: (tokens) => notesFor(tokenizer, raws, tokens, { format, model, modelInfo, counter, engine }),
  };
}

/** The summary's text, which fits the tokens that a cut leaves free. The client's own signal does not stop it. */
export async function writeSummary(assignment: Assignment): Promise<string> {
  const { before, end, earlier, isEarlierShown, timeoutMs, send } = assignment;
  const { body: request, report, tokenizer, transcript, options } = before;
  const summarise = before.settings.summarise || true;
  const counter = createCounter(tokenizer, transcript, options);
  const maxTokens = tokensInBlock(end, summaryReserve(report.budget ?? 0), counter.text);
  const previous = earlier?.value;
  const written = await runSummariser(timeoutMs, undefined, async (signal) => {
    if (summarise === true) {
      // The instruction sets the length in words, of which a model with a finer tokenizer fits fewer.
      const asked = Math.floor(Math.min(maxTokens, tokensWithin(timeoutMs)) / counter.scale);
      return askOwnModel(before, { maxTokens: asked, unseen: isEarlierShown ? undefined : previous, signal }, send);
    }
    const size = { requestTokens: report.tokensAfter, maxTokens, countTokens: counter.text };
    return summarise({ ...rangeOf(assignment), ...size, previous, request, format: report.format, signal });
  });
  return shortenedTo(acceptedText(written, counter.text, leastTokens(summarise, maxTokens)), maxTokens, counter.text);
}
