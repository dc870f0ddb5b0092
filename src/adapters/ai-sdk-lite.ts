import { estimator } from '../tokens/estimate.ts';
import { type CompactionMiddleware, createMiddleware } from './ai-sdk-middleware.ts';
import type { AdapterOptions } from './options.ts';

export type { AdapterReport, CutReport } from './hooks.ts';
export type { AdapterOptions as CompactionMiddlewareOptions, CompactionMiddleware };

/** The middleware of `contextfold/ai-sdk`, for a browser. It estimates token counts, and so carries no vocabulary. */
export function compactionMiddleware(options: AdapterOptions = {}): CompactionMiddleware {
  return createMiddleware(estimator, options);
}
