// MinHash over shingles of three words, with 128 permutations of the form "multiply by an odd number".
// A word is a run of ASCII letters, digits and characters below U+0800. From there up, where scripts are written
// without spaces, each character is a word.
import { SIGNATURE_LENGTH } from '../kernels.ts';
import type { Source } from '../text-handle.ts';
import { mix } from './mix.ts';
import { toUtf8 } from './utf8.ts';

const MULTIPLIERS = Int32Array.from({ length: SIGNATURE_LENGTH }, (_, at) => mix(Math.imul(at + 1, 0x9e3779b1)) | 1);
const IN_WORD = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte < 128 ? /[a-z\d]/i.test(String.fromCharCode(byte)) : byte < 0xe0),
);
const batch = new Int32Array(1024);

/** Takes 16 bytes at a time, padded with zeros, which lets the WASM twin hash most words without a branch. */
function hashWord(view: DataView, start: number, end: number): number {
  let state = 0;
  for (let at = start; at < end || (at - start) & 15; at += 4) {
    const left = end - at;
    const chunk = left <= 0 ? 0 : view.getInt32(at, true) & (left < 4 ? (1 << (8 * left)) - 1 : -1);
    state = Math.imul(state ^ chunk, 0x9e3779b1);
    state = (state << 15) | (state >>> 17);
  }
  return state;
}

const shingle = (first: number, second: number, third: number): number =>
  mix((Math.imul(first, 0x27d4eb2f) + Math.imul(second, 0x165667b1) + third) | 0) | 1;

/** Four permutations at a time stay in registers. Values compare as signed, which keeps them small integers in V8. */
function absorb(lowest: Int32Array, count: number): void {
  for (let at = 0; at < SIGNATURE_LENGTH; at += 4) {
    const timesA = MULTIPLIERS[at];
    const timesB = MULTIPLIERS[at + 1];
    const timesC = MULTIPLIERS[at + 2];
    const timesD = MULTIPLIERS[at + 3];
    let a = lowest[at];
    let b = lowest[at + 1];
    let c = lowest[at + 2];
    let d = lowest[at + 3];
    for (let index = 0; index < count; index++) {
      const value = batch[index];
      if (Math.imul(value, timesA) < a) a = Math.imul(value, timesA);
      if (Math.imul(value, timesB) < b) b = Math.imul(value, timesB);
      if (Math.imul(value, timesC) < c) c = Math.imul(value, timesC);
      if (Math.imul(value, timesD) < d) d = Math.imul(value, timesD);
    }
    lowest[at] = a;
    lowest[at + 1] = b;
    lowest[at + 2] = c;
    lowest[at + 3] = d;
  }
}

export function minhash(text: Source | Uint8Array): Uint32Array {
  const { bytes, view, length } = toUtf8(text);
  const lowest = new Int32Array(SIGNATURE_LENGTH).fill(0x7fffffff);
  let words = 0;
  let count = 0;
  let first = 0;
  let second = 0;
  for (let at = 0; at < length; ) {
    const start = at++;
    const lead = bytes[start];
    if (lead >= 0xe0) at = start + (lead < 0xf0 ? 3 : 4);
    else if (IN_WORD[lead]) while (at < length && IN_WORD[bytes[at]]) at++;
    else continue;
    const third = hashWord(view, start, at);
    if (++words >= 3) batch[count++] = shingle(first, second, third);
    first = second;
    second = third;
    if (count === batch.length) {
      absorb(lowest, count);
      count = 0;
    }
  }
  // A text too short for a shingle stands for itself, so that two such texts match only when they are equal.
  if (words < 3) batch[count++] = shingle(0, length, hashWord(view, 0, length));
  absorb(lowest, count);
  return new Uint32Array(lowest.buffer);
}

export function jaccard(a: Uint32Array, b: Uint32Array): number {
  let equal = 0;
  for (let at = 0; at < SIGNATURE_LENGTH; at++) equal += Number(a[at] === b[at]);
  return equal / SIGNATURE_LENGTH;
}
