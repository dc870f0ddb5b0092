import type { EngineName } from '../tokens/tokenizer.ts';
import { jsKernels } from './js/kernels.ts';
import type { Kernels } from './kernels.ts';

export type { Deduped, DedupOptions, Kernels, SharedRun } from './kernels.ts';

export function kernelsFor(_engine: EngineName = 'wasm'): Kernels {
  return jsKernels;
}
