import { HIGHS, LEFTS, MERGES, RIGHTS, VOCABULARY_BYTES } from '../layout.ts';
import { readVocabulary } from '../vocabulary.ts';

/** Above every token, and small enough to pack with a position. */
export const NO_MERGE = 0x3ffff;
const SLOTS = 1 << 18;

// Constants, as V8 reads a constant typed array faster than one that may be replaced. Until `loadTables` fills them
// they are untouched zero pages, which take no memory.
export const file = new Uint8Array(VOCABULARY_BYTES);
/** The token that two bytes merge into. */
export const bytePairs = new Int32Array(65_536);
/** Two values a slot: left << 14 | low 14 bits of right, then its high bits << 18 | the merged token. */
const pairs = new Int32Array(2 * SLOTS);
/** Eight bits a slot, which turn away nine in ten absent pairs without a visit to the large table. */
const filter = new Uint8Array(SLOTS);
let loaded = false;

const hashPair = (left: number, right: number): number => Math.imul(Math.imul(left, 0x9e3779b1) ^ right, 0x85ebca6b);

export function loadTables(): void {
  if (loaded) return;
  readVocabulary(file);
  bytePairs.fill(NO_MERGE);
  const view = new DataView(file.buffer);
  for (let merge = 0; merge < MERGES; merge++) {
    const left = view.getUint16(LEFTS + 2 * merge, true) | ((file[HIGHS + merge] & 3) << 16);
    const right = view.getUint16(RIGHTS + 2 * merge, true) | ((file[HIGHS + merge] >> 2) << 16);
    if ((left | right) < 256) {
      bytePairs[left | (right << 8)] = 256 + merge;
      continue;
    }
    const hash = hashPair(left, right);
    let slot = hash >>> 14;
    filter[slot] |= 1 << ((hash >>> 11) & 7);
    while (pairs[2 * slot + 1] !== 0) slot = (slot + 1) & (SLOTS - 1);
    pairs[2 * slot] = (left << 14) | (right & 0x3fff);
    pairs[2 * slot + 1] = ((right >> 14) << 18) | (256 + merge);
  }
  loaded = true;
}

/** The token that two tokens merge into, of which at least one is longer than a byte. */
export function mergeOf(left: number, right: number): number {
  const hash = hashPair(left, right);
  let slot = hash >>> 14;
  if (((filter[slot] >> ((hash >>> 11) & 7)) & 1) === 0) return NO_MERGE;
  const key = (left << 14) | (right & 0x3fff);
  for (; ; slot = (slot + 1) & (SLOTS - 1)) {
    const value = pairs[2 * slot + 1];
    if (value === 0) return NO_MERGE;
    if (pairs[2 * slot] === key && value >> 18 === right >> 14) return value & NO_MERGE;
  }
}
