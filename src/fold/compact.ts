import type { Compacted } from '../report.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import { fold } from './fold.ts';
import { type Additions, createJob, type Job } from './job.ts';
import { renumberReport } from './renumber.ts';
import { resultOf } from './result.ts';

export type { Additions };

/** Compacts a request, and says whether the next one would be cut if it met a cold cache. */
export function runJob(job: Job): Compacted<unknown> & { readonly isWorthColdCut: boolean } {
  const { state, ...outlook } = fold(job);
  const { body, report } = renumberReport(job.transcript, resultOf(job, state, outlook));
  return { body, report, isWorthColdCut: outlook.isWorthColdCut };
}

/** `compact`, for a caller that adds something of its own to the requests that have been cut. */
export function compactWith<Request>(
  tokenizer: Tokenizer,
  request: Request,
  options: unknown,
  additions?: Additions,
): Compacted<Request> {
  const { body, report } = runJob(createJob(tokenizer, request, options, additions));
  return { body: body as Request, report };
}
