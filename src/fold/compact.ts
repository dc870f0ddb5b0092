import type { Compacted } from '../report.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import { fold } from './fold.ts';
import { type Additions, createJob } from './job.ts';
import { renumberReport } from './renumber.ts';
import { resultOf } from './result.ts';

export type { Additions };

/** `compactWith`, which also says whether the next request would be cut if it met a cold cache. */
export function compactAhead<Request>(
  tokenizer: Tokenizer,
  request: Request,
  options: unknown,
  additions?: Additions,
): Compacted<Request> & { readonly isWorthColdCut: boolean } {
  const job = createJob(tokenizer, request, options, additions);
  const { state, ...outlook } = fold(job);
  const { body, report } = renumberReport(job.transcript, resultOf(job, state, outlook));
  return { body: body as Request, report, isWorthColdCut: outlook.isWorthColdCut };
}

/** `compact`, for a caller that adds something of its own to the requests that have been cut. */
export function compactWith<Request>(
  tokenizer: Tokenizer,
  request: Request,
  options: unknown,
  additions?: Additions,
): Compacted<Request> {
  const { body, report } = compactAhead(tokenizer, request, options, additions);
  return { body, report };
}
