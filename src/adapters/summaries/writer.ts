// Writes the summary for one cut, checks it, and makes it fit the tokens that the cut left free.
import { createApi } from '../../api.ts';
import { type Counter, createCounter } from '../../counting/counter.ts';
import { notesFor } from '../../fold/notes-for.ts';
import type { Json } from '../../formats/format.ts';
import { readTranscript } from '../../formats/read.ts';
import { acceptedText, leastTokens, runSummariser, shortenedTo } from '../../summaries/check.ts';
import { summaryBlock } from '../../summaries/note.ts';
import type { Summariser, SummaryInput } from '../../summaries/summariser.ts';
import type { CompactedCall } from '../compacting.ts';
import type { Call, Send } from '../send.ts';
import type { CutSummary } from './once.ts';
import { askOwnModel } from './own-model.ts';

/** The random name of the fence varies in size. */
const FENCE_SLACK = 16;

export interface CutToSummarise {
  readonly summarise: true | Summariser;
  /** The request before the cut, as it was sent. */
  readonly before: CompactedCall;
  /** What is remembered of the cut before this one. */
  readonly earlier: CutSummary;
  readonly reserve: number;
  readonly timeoutMs: number;
  readonly send: Send;
}

function counterFor({ request, options, tokenizer }: Call): Counter {
  return createCounter(tokenizer, readTranscript(request, options.format), options);
}

/** What a summariser reads: all that the earlier summary does not stand for, and all that the model still saw. */
function rangeOf({ before, earlier }: CutToSummarise): Pick<SummaryInput, 'messages' | 'notes'> {
  const { request, report, options, tokenizer } = before;
  const shown = new Set(report.sources);
  const scores = new Map(
    createApi(tokenizer)
      .score(request, options)
      .map(({ message, score }) => [message, score]),
  );
  const messages = readTranscript(request, options.format).messages.flatMap(({ role, parts, raw }, index) =>
    index >= (earlier.latest?.end ?? 0) || shown.has(index)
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

/** The summary's text, and the note that carries it. A failure of any kind is a `summary` error. */
export async function writeSummary(cut: CutToSummarise): Promise<{ text: string; note: string }> {
  const { summarise, before, earlier, reserve, timeoutMs, send } = cut;
  const counter = counterFor(before);
  const maxTokens = reserve - counter.text(summaryBlock('')) - FENCE_SLACK;
  const previous = earlier.latest?.text;
  const written = await runSummariser(timeoutMs, before.signal, async (signal) => {
    if (summarise === true) {
      // The instruction sets the length in words, of which a model with a finer tokenizer fits fewer.
      const question = {
        maxTokens: Math.floor(maxTokens / counter.scale),
        unseen: earlier.note ? undefined : previous,
      };
      return askOwnModel(before, { ...question, signal }, send);
    }
    const { body: request, report } = before;
    const size = { requestTokens: report.tokensAfter, maxTokens, countTokens: counter.text };
    return summarise({ ...rangeOf(cut), ...size, previous, request, format: report.format, signal });
  });
  const whole = acceptedText(written, counter.text, leastTokens(summarise, maxTokens));
  const text = shortenedTo(whole, maxTokens, counter.text);
  return { text, note: summaryBlock(text) };
}
