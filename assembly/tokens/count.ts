// Counts o200k_base tokens: split into pieces, look each up in a cache, and merge those that miss. Linear.
// The slowest input is one endless piece, such as a run of one letter.
//
//   SHORT_CACHE entry, 16 bytes    up to 15 bytes, inverted so that padding differs from any byte | count
//   LONG_CACHE entry, 128 bytes    length | count | up to 126 bytes
import { firstBytes, sameBytes } from '../bits';
import { BYTE_JOINS, CACHES_END, CHAR_JOINS, LONG_CACHE, scratchAfter, SHORT_CACHE } from '../layout';
import { pieceStarts } from './ascii-block';
import { countMerged } from './merge';
import { after, codePointAt, pieceEnd } from './pieces';
import { hashPair, indexMerges } from './tables';
import { indexWholeTokens, isWholeToken } from './whole-tokens';

let scratch: usize = 0;

@inline
function bitAt(table: usize, bit: u32): u32 {
  return (<u32>load<u8>(table + (bit >> 3)) >> (bit & 7)) & 1;
}

/** Splits where no merge can join two characters, which cuts a CJK sentence into words that the cache knows. */
function countUncached(start: usize, end: usize): u32 {
  if (end - start < 16 && !i8x16.bitmask(v128.and(v128.load(start), v128.load(firstBytes(end - start))))) {
    return countMerged(start, end, scratch);
  }
  let count: u32 = 0;
  let from = start;
  let left = codePointAt(start);
  for (let at = after(start); at < end; at = after(at)) {
    const right = codePointAt(at);
    const bytes = (<u32>load<u8>(at - 1) << 8) | load<u8>(at);
    if ((left | right) >= 0x80 && !(bitAt(CHAR_JOINS, hashPair(left, right) >> 14) | bitAt(BYTE_JOINS, bytes))) {
      count += cachedCount(from, at) || countMissed(from, at);
      from = at;
    }
    left = right;
  }
  if (from == start) return countMerged(start, end, scratch);
  return count + (cachedCount(from, end) || countMissed(from, end));
}

function countLongPiece(start: usize, end: usize): u32 {
  const size = end - start;
  if (size > 126) return countUncached(start, end);
  const entry = LONG_CACHE + ((hashPair(load<u32>(start) + <u32>size, load<u32>(end - 4)) >> 22) << 7);
  if (<usize>load<u8>(entry) == size && sameBytes(entry + 2, start, size)) return load<u8>(entry, 1);
  const count = countUncached(start, end);
  store<u8>(entry, size);
  store<u8>(entry, count, 1);
  memory.copy(entry + 2, start, size);
  return count;
}

@inline
function entryOf(low: u64, high: u64): usize {
  return <usize>(((low ^ rotl(high, 29)) * 0x9e3779b97f4a7c15) >> 49) << 4;
}

/** The count of a short piece that the cache holds, and otherwise 0. */
@inline
function cachedCount(start: usize, end: usize): u32 {
  if (end - start > 15) return 0;
  const mask = firstBytes(end - start);
  const low = ~load<u64>(start) & load<u64>(mask);
  const high = ~load<u64>(start, 8) & load<u64>(mask, 8);
  const entry = entryOf(low, high);
  const stored = load<u64>(entry, SHORT_CACHE + 8);
  if ((load<u64>(entry, SHORT_CACHE) ^ low) | ((stored ^ high) << 8)) return 0;
  return <u32>(stored >> 56);
}

function countMissed(start: usize, end: usize): u32 {
  if (end - start > 15) return countLongPiece(start, end);
  const key = v128.andnot(v128.load(firstBytes(end - start)), v128.load(start));
  const count = isWholeToken(key) ? 1 : countUncached(start, end);
  const entry = entryOf(i64x2.extract_lane(key, 0), i64x2.extract_lane(key, 1));
  v128.store(entry, i8x16.replace_lane(key, 15, <i8>count), SHORT_CACHE);
  return count;
}

export function countTokens(text: usize, length: usize): u32 {
  const end = text + length;
  store<u8>(end, 0xff);
  scratch = scratchAfter(end);
  let count: u32 = 0;
  for (let at = text; at < end; ) {
    const block = at;
    let starts = pieceStarts(block);
    if (!starts) {
      at = pieceEnd(block);
      count += cachedCount(block, at) || countMissed(block, at);
    }
    for (; starts; starts &= starts - 1) {
      const next = block + <usize>ctz(starts);
      count += cachedCount(at, next) || countMissed(at, next);
      at = next;
    }
  }
  return count;
}

/** Call once, with the vocabulary file in place. */
export function loadVocabulary(): void {
  indexMerges();
  indexWholeTokens();
  memory.fill(SHORT_CACHE, 0, CACHES_END - SHORT_CACHE);
}
