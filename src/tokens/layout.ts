// The vocabulary file, as scripts/kernels/ writes it and both engines read it (assembly/layout.ts repeats this).
//
//   CLASS_INDEX   u8 per 128 code points   which block holds their classes
//   CLASS_BLOCKS  u8 per code point        its class, in up to 256 distinct blocks
//   CHAR_JOINS    bit per `joinBit`        some merge may join these two characters
//   BYTE_JOINS    bit per pair of bytes    some merge joins them while one character is still incomplete
//   LEFTS, RIGHTS u16 per merge            low bits of the two tokens that it joins
//   HIGHS         u8 per merge             their high bits: left in bits 0-1, right in bits 2-3
//
// Tokens 0-255 are the bytes. Merge n makes token 256 + n, and lower tokens merge first.
export const MERGES = 199_742;
export const CLASS_INDEX = 0;
export const CLASS_BLOCKS = 8704;
export const CHAR_JOINS = CLASS_BLOCKS + 32_768;
export const BYTE_JOINS = CHAR_JOINS + 32_768;
export const LEFTS = BYTE_JOINS + 8192;
export const RIGHTS = LEFTS + 2 * MERGES;
export const HIGHS = RIGHTS + 2 * MERGES;
export const VOCABULARY_BYTES = HIGHS + MERGES;

// Character classes of the o200k_base pattern. Caseless letters are UPPER | LOWER; combining marks are SYMBOL too.
export const UPPER = 1;
export const LOWER = 2;
export const SYMBOL = 4;
export const DIGIT = 8;
export const SPACE = 16;
export const NEWLINE = 32;

export function joinBit(left: number, right: number): number {
  return Math.imul(Math.imul(left, 0x9e3779b1) ^ right, 0x85ebca6b) >>> 14;
}
