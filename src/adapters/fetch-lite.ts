import { ContextfoldError } from '../errors.ts';
import { estimator } from '../tokens/estimate.ts';
import { type CompactingFetchOptions, createFetch, type Decompress, type Fetch } from './fetch-wrapper.ts';

export type { AdapterReport, CutReport } from './hooks.ts';
export type { CompactingFetchOptions, Fetch };

/** Browsers do not compress what they send, and the decoders would add half to the bundle. */
const refuseToDecompress: Decompress = (_, encoding) => {
  throw new ContextfoldError(
    'invalid_request',
    `the body is compressed with ${encoding}; contextfold/fetch reads that`,
  );
};

/** The wrapper of `contextfold/fetch`, for a browser. It estimates token counts, and so carries no vocabulary. */
export function compactingFetch(options: CompactingFetchOptions = {}): Fetch {
  return createFetch(estimator, refuseToDecompress, options);
}
