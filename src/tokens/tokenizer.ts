import type { EngineName, Kernels } from '../kernels/kernels.ts';
import type { Source } from '../kernels/text-handle.ts';

/** Counts o200k_base tokens: exactly in `contextfold`, by estimate in `contextfold/lite`. */
export interface Tokenizer {
  readonly exact: boolean;
  count(text: Source, engine?: EngineName): number;
  /** The other kernels, which a bundle has as much of in WASM as suits the size of its counter. */
  kernelsFor(engine?: EngineName): Kernels;
  /** Counts the pages in a PDF's compressed object streams. Without it, their number is guessed. */
  packedPages?(streams: readonly string[], mostBytes: number): number | undefined;
}
