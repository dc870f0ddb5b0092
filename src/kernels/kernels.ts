import type { EngineName } from '../tokens/tokenizer.ts';

export const SIGNATURE_LENGTH = 128;

export interface DedupOptions {
  /** Remove escape sequences, and progress lines that a carriage return overwrote. On by default. */
  readonly strip?: boolean;
  /** Fold three or more equal lines into one and a count. On by default. */
  readonly fold?: boolean;
}

export interface Deduped {
  readonly text: string;
  /** Escape sequences removed. */
  readonly escapes: number;
  /** Overwritten progress lines removed. */
  readonly overwritten: number;
  /** Repeated lines replaced by a count. */
  readonly folded: number;
}

/** `length` lines of one text, from `line` on, that a later text repeats from `laterLine` on. All count from 0. */
export interface SharedRun {
  readonly text: number;
  readonly line: number;
  readonly length: number;
  readonly laterText: number;
  readonly laterLine: number;
}

/** What each engine provides. The two give identical results, and neither checks its arguments. */
export interface Kernels {
  /** The engine that really runs: `js` when WASM was asked for but cannot load. */
  readonly name: EngineName;
  /** XXH64 of the text's UTF-8, with seed 0. */
  hash(text: string): bigint;
  minhash(text: string): Uint32Array;
  jaccard(a: Uint32Array, b: Uint32Array): number;
  dedupLines(text: string, options?: DedupOptions): Deduped;
  /** Runs in order of text, then line. Hash 0 is a blank line: it extends a run, but neither starts one nor counts. */
  sharedRuns(lineHashes: readonly Int32Array[], minLines: number): SharedRun[];
}
