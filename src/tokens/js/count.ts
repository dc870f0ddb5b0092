// Counts a text piece by piece. Pieces recur, so fixed-size caches, keyed by the bytes themselves, answer for most.
import { toUtf8 } from '../../kernels/js/utf8.ts';
import { BYTE_JOINS, CHAR_JOINS, joinBit } from '../layout.ts';
import { countMerged } from './merge.ts';
import { codePointAt, pieceEnd, widthOf } from './pieces.ts';
import { file, loadTables } from './tables.ts';

/** Four values an entry: up to 15 bytes, inverted so that padding differs from any byte, and their count. */
const shortCache = new Int32Array(4 << 15);
/** 128 bytes an entry: length, count, and up to 126 bytes. Indentation and ruled lines land here. */
const longCache = new Uint8Array(128 << 10);
const MASKS = Int32Array.from({ length: 64 }, (_, at) => {
  const bytes = (at >> 2) - 4 * (at & 3);
  return bytes >= 4 ? -1 : (1 << (8 * Math.max(0, bytes))) - 1;
});

const hasBit = (table: number, bit: number): number => (file[table + (bit >> 3)] >> (bit & 7)) & 1;

/** Splits where no merge can join two characters, which cuts a CJK sentence into words that the cache knows. */
function countUncached(bytes: Uint8Array, view: DataView, start: number, end: number): number {
  let count = 0;
  let from = start;
  let left = codePointAt(bytes, start);
  for (let at = start + widthOf(bytes[start]); at < end; at += widthOf(bytes[at])) {
    const right = codePointAt(bytes, at);
    if (
      (left | right) >= 0x80 &&
      !hasBit(CHAR_JOINS, joinBit(left, right)) &&
      !hasBit(BYTE_JOINS, (bytes[at - 1] << 8) | bytes[at])
    ) {
      count += countPiece(bytes, view, from, at);
      from = at;
    }
    left = right;
  }
  return from === start ? countMerged(bytes, start, end) : count + countPiece(bytes, view, from, end);
}

function countLongPiece(bytes: Uint8Array, view: DataView, start: number, end: number): number {
  const size = end - start;
  if (size > 126) return countUncached(bytes, view, start, end);
  const ends = Math.imul(view.getInt32(start, true) + size, 0x9e3779b1) ^ view.getInt32(end - 4, true);
  const entry = (Math.imul(ends, 0x85ebca6b) >>> 22) << 7;
  if (longCache[entry] === size) {
    let same = 0;
    while (same < size && longCache[entry + 2 + same] === bytes[start + same]) same++;
    if (same === size) return longCache[entry + 1];
  }
  const count = countUncached(bytes, view, start, end);
  longCache[entry] = size;
  longCache[entry + 1] = count;
  for (let at = 0; at < size; at++) longCache[entry + 2 + at] = bytes[start + at];
  return count;
}

function countPiece(bytes: Uint8Array, view: DataView, start: number, end: number): number {
  const size = end - start;
  if (size > 15) return countLongPiece(bytes, view, start, end);
  const a = ~view.getInt32(start, true) & MASKS[4 * size];
  const b = ~view.getInt32(start + 4, true) & MASKS[4 * size + 1];
  const c = ~view.getInt32(start + 8, true) & MASKS[4 * size + 2];
  const d = ~view.getInt32(start + 12, true) & MASKS[4 * size + 3];
  const hash = Math.imul(a, 0x9e3779b1) ^ Math.imul(b, 0x85ebca6b) ^ Math.imul(c ^ d, 0xc2b2ae35);
  const entry = (Math.imul(hash ^ (hash >>> 15), 0x27d4eb2f) >>> 17) << 2;
  const last = shortCache[entry + 3];
  if (shortCache[entry] === a && shortCache[entry + 1] === b && shortCache[entry + 2] === c && last >>> 8 === d) {
    return last & 255;
  }
  const count = countUncached(bytes, view, start, end);
  shortCache[entry] = a;
  shortCache[entry + 1] = b;
  shortCache[entry + 2] = c;
  shortCache[entry + 3] = (d << 8) | count;
  return count;
}

export function countInJs(text: string): number {
  loadTables();
  const { bytes, view, length } = toUtf8(text);
  bytes[length] = 0xff;
  let count = 0;
  for (let at = 0; at < length; ) {
    const end = pieceEnd(bytes, at);
    count += end - at === 1 ? 1 : countPiece(bytes, view, at, end);
    at = end;
  }
  return count;
}
