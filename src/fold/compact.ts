import type { Compacted } from '../report.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import { fold } from './fold.ts';
import { type Additions, createJob } from './job.ts';
import { renumberReport } from './renumber.ts';
import { resultOf } from './result.ts';

export type { Additions };

/** `compact`, for an adapter that adds something of its own to the requests that have been cut. */
export function compactWith<Request>(
  tokenizer: Tokenizer,
  request: Request,
  options: unknown,
  additions?: Additions,
): Compacted<Request> {
  const job = createJob(tokenizer, request, options, additions);
  return renumberReport(job.transcript, resultOf(job, fold(job))) as Compacted<Request>;
}
