export type EngineName = 'wasm' | 'js';

/** Counts o200k_base tokens: exactly in `contextfold`, by estimate in `contextfold/lite`. */
export interface Tokenizer {
  readonly exact: boolean;
  count(text: string, engine?: EngineName): number;
}
