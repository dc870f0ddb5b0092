import { o200k } from '../tokens/o200k.ts';
import { type CompactionMiddleware, createMiddleware } from './ai-sdk-middleware.ts';
import type { AdapterOptions } from './options.ts';

export type { AdapterReport, CutReport } from './hooks.ts';
export type { AdapterOptions as CompactionMiddlewareOptions, CompactionMiddleware };

/**
 * Middleware for the AI SDK's `wrapLanguageModel`. Make one and keep it, or give it a `state`: it remembers the model's
 * look-ups, and what providers have refused.
 *
 * @example
 * const model = wrapLanguageModel({ model: openai('gpt-5'), middleware: compactionMiddleware({ budget: 100_000 }) });
 */
export function compactionMiddleware(options: AdapterOptions = {}): CompactionMiddleware {
  return createMiddleware(o200k, options);
}
