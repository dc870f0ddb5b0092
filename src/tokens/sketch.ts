// The estimator's sketch of the vocabulary: one table of bits, written by scripts/kernels/sketch.ts.
//
//   bits 0-32767      three letters, or a word's first two, that occur in the commonest words
//   bits 32768-49151  the hash of a run of symbols that is one token
export const SKETCH_BYTES = 6144;

/** Shifts a letter, in either case, into the last three. The result is also their bit. */
export const withLetter = (letters: number, code: number): number => ((letters << 5) | (code & 31)) & 32_767;
export const withSymbol = (hash: number, code: number): number => Math.imul(hash ^ code, 0x9e3779b1);
export const symbolBit = (hash: number): number => 32_768 + (hash >>> 18);
