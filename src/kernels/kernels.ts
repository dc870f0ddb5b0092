import type { Source } from './text-handle.ts';

export type EngineName = 'wasm' | 'js';

export const SIGNATURE_LENGTH = 128;

export interface DedupOptions {
  /** Remove escape sequences, and progress lines that a carriage return overwrote. On by default. */
  readonly strip?: boolean;
  /** Fold three or more equal lines into one and a count. On by default. */
  readonly fold?: boolean;
}

export interface Deduped<Text = string> {
  readonly text: Text;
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

/** A text's lines, words and names. Offsets are UTF-16 offsets. Hashes have 30 bits, to stay small integers in V8. */
export interface Scan {
  /** For each line, the hash of its content: the line without number gutter and outer white space. 0 when blank. */
  readonly lines: Int32Array;
  /** For each line, where it starts after its gutter, and where its content ends. */
  readonly lineSpans: Int32Array;
  /** For each distinct word, its hash and its count. ASCII case is folded, and CJK text gives overlapping pairs. */
  readonly words: Int32Array;
  /** For each distinct name, in order of first use: its hash, and the start and end of that use. */
  readonly names: Int32Array;
}

/** Texts to score against a goal. Each text, and each part of the goal, is given as the `words` of its scan. */
export interface Bm25Input {
  readonly goal: readonly Int32Array[];
  readonly texts: readonly Int32Array[];
  /** For each text, the count at which a word gives half of its rarity. */
  readonly dampings: readonly number[];
  /** What a word is worth if 0 of the texts hold it, if 1 does, and so on up to all of them. */
  readonly rarities: readonly number[];
}

/** What each engine provides. The two give identical results, and neither checks its arguments. */
export interface Kernels {
  /** The engine that really runs: `js` when WASM was asked for but cannot load. */
  readonly name: EngineName;
  /** XXH64 of the text's UTF-8, with seed 0. */
  hash(text: Source | Uint8Array): bigint;
  minhash(text: Source | Uint8Array): Uint32Array;
  jaccard(a: Uint32Array, b: Uint32Array): number;
  scan(text: Source): Scan;
  bm25(input: Bm25Input): number[];
  dedupLines(text: string, options?: DedupOptions): Deduped;
  /** Runs in order of text, then line. Hash 0 is a blank line: it extends a run, but neither starts one nor counts. */
  sharedRuns(lineHashes: readonly Int32Array[], minLines: number): SharedRun[];
}

/** Splits one array into the four of a scan, which is far cheaper than allocating each. */
export function splitScan(values: Int32Array, lineCount: number, wordValues: number): Scan {
  const { buffer } = values;
  const namesAt = 3 * lineCount + wordValues;
  return {
    lines: new Int32Array(buffer, 0, lineCount),
    lineSpans: new Int32Array(buffer, 4 * lineCount, 2 * lineCount),
    words: new Int32Array(buffer, 12 * lineCount, wordValues),
    names: new Int32Array(buffer, 4 * namesAt, values.length - namesAt),
  };
}
