import { writeLedger } from '../ledger/write.ts';
import type { CompactOptions } from '../options.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import { arriveAll } from './arrive.ts';
import { createJob } from './job.ts';
import { updateRecord } from './state.ts';

/** The ledger of the tool calls in a whole request or list of messages, as if all had left, within `maxTokens`. */
export function notesFor(tokenizer: Tokenizer, request: unknown, maxTokens: number, options?: CompactOptions): string {
  const job = createJob(tokenizer, request, options);
  const { context } = job;
  const state = arriveAll(job);
  updateRecord(state, context);
  const { record, usage } = state;
  if (!record.hasSteps) return '';
  // A summary gives what was said in its own way.
  record.events = record.events.filter(({ kind }) => kind === 'step');
  const moment = usage.momentOf(state, context);
  return writeLedger({ record, usage, moment, context, visible: new Map() }, maxTokens, context.counter.text);
}
