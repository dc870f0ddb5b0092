import { writeLedger } from '../ledger/write.ts';
import type { CompactOptions } from '../options.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import { arriveAll } from './arrive.ts';
import { createJob } from './job.ts';

/** The ledger of the tool calls in a whole request or list of messages, as if all had left, within `maxTokens`. */
export function notesFor(tokenizer: Tokenizer, request: unknown, maxTokens: number, options?: CompactOptions): string {
  const job = createJob(tokenizer, request, options);
  const { context } = job;
  const { blocks, steps } = arriveAll(job);
  const sources = { blocks, steps: steps.all, lookUps: [], place: Number.POSITIVE_INFINITY, whole: new Set<never>() };
  // The messages may be only some of the caller's history.
  return writeLedger({ ...sources, isRenumbered: true }, maxTokens, context, context.counter.text);
}
