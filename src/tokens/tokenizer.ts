import type { Source } from '../kernels/text-handle.ts';

export type EngineName = 'wasm' | 'js';

/** Counts o200k_base tokens: exactly in `contextfold`, by estimate in `contextfold/lite`. */
export interface Tokenizer {
  readonly exact: boolean;
  count(text: Source, engine?: EngineName): number;
}
