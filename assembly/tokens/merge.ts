// Byte-pair merging: join the adjacent pair that makes the lowest token, leftmost first, until none is left.
// A candidate merge is packed as its token, then its position, so the next one to run is simply the minimum.
import { reserve } from '../layout';
import { mergeOf, mergeOfBytes, NO_MERGE } from './tables';

const SHORT: usize = 64;
const WINDOW: usize = 1024;
const NONE = NO_MERGE << 8;
const TOKENS = memory.data(4 * <i32>SHORT, 16);
const CANDIDATES = memory.data(4 * <i32>SHORT, 16);

/** Quadratic, and the fastest way for short pieces. One bit of `alive` marks the first byte of each token. */
function countShort(start: usize, size: usize): u32 {
  const span: usize = 4 * ((size + 7) & ~7);
  v128.store(CANDIDATES + span - 32, i32x4.splat(NONE));
  v128.store(CANDIDATES + span - 16, i32x4.splat(NONE));
  for (let at: usize = 0; at < size; at++) {
    store<u32>(at << 2, load<u8>(start + at), TOKENS);
    store<u32>(at << 2, (mergeOfBytes(start + at) << 8) | <u32>at, CANDIDATES);
  }
  store<u32>((size - 1) << 2, NONE, CANDIDATES);
  let alive = u64.MAX_VALUE >> (64 - size);
  while (true) {
    let lanes = i32x4.splat(NONE);
    for (let at: usize = 0; at < span; at += 32) {
      lanes = i32x4.min_u(lanes, i32x4.min_u(v128.load(at, CANDIDATES), v128.load(at + 16, CANDIDATES)));
    }
    lanes = i32x4.min_u(lanes, i32x4.shuffle(lanes, lanes, 2, 3, 0, 1));
    const lowest = <u32>i32x4.extract_lane(i32x4.min_u(lanes, i32x4.shuffle(lanes, lanes, 1, 0, 3, 2)), 0);
    if (lowest >= NONE) return <u32>popcnt(alive);

    const token = lowest >> 8;
    const place = lowest & 255;
    const before = alive & ((<u64>1 << place) - 1);
    let later = alive & (<u64>-2 << place);
    store<u32>(<usize>ctz(later) << 2, NONE, CANDIDATES);
    alive ^= later & -later;
    later &= later - 1;
    store<u32>(place << 2, token, TOKENS);
    const onward = later ? mergeOf(token, load<u32>(<usize>ctz(later) << 2, TOKENS)) : NO_MERGE;
    store<u32>(place << 2, (onward << 8) | place, CANDIDATES);
    if (before) {
      const previous = 63 - <u32>clz(before);
      store<u32>(previous << 2, (mergeOf(load<u32>(previous << 2, TOKENS), token) << 8) | previous, CANDIDATES);
    }
  }
}

@inline
function setLeaf(tree: usize, leaves: usize, place: usize, token: u32): void {
  let node = leaves + place;
  let lowest = (<u64>token << 32) | place;
  while (node && load<u64>(tree + 8 * node) != lowest) {
    store<u64>(tree + 8 * node, lowest);
    lowest = min(lowest, load<u64>(tree + 8 * (node ^ 1)));
    node >>= 1;
  }
}

/**
 * Merges `size` bytes in n log n, with a tournament tree of candidates over a doubly linked list.
 *
 *   parts: | for each byte: offset of the next token, of the previous one, token, unused | tree |
 */
function mergeWindow(start: usize, size: usize, parts: usize): void {
  const tree = parts + 16 * (size + 1);
  const leaves = <usize>1 << (32 - clz(size - 1));
  reserve(tree + 16 * leaves);
  for (let at: usize = 0; at < size; at++) {
    store<u32>(parts + 16 * at, at + 1);
    store<u32>(parts + 16 * at, at - 1, 4);
    store<u32>(parts + 16 * at, load<u8>(start + at), 8);
    store<u64>(tree + 8 * (leaves + at), (<u64>mergeOfBytes(start + at) << 32) | at);
  }
  for (let at = size - 1; at < leaves; at++) store<u64>(tree + 8 * (leaves + at), <u64>NO_MERGE << 32);
  for (let node = leaves - 1; node; node--) {
    store<u64>(tree + 8 * node, min(load<u64>(tree + 16 * node), load<u64>(tree + 16 * node, 8)));
  }
  for (let token = load<u32>(tree, 12); token != NO_MERGE; token = load<u32>(tree, 12)) {
    const place = <usize>load<u32>(tree, 8);
    const part = parts + 16 * place;
    const taken = <usize>load<u32>(part);
    const next = <usize>load<u32>(parts + 16 * taken);
    store<u32>(part, next);
    store<u32>(part, token, 8);
    store<u32>(parts + 16 * next, place, 4);
    setLeaf(tree, leaves, taken, NO_MERGE);
    if (place) {
      const previous = <usize>load<u32>(part, 4);
      setLeaf(tree, leaves, previous, mergeOf(load<u32>(parts + 16 * previous, 8), token));
    }
    setLeaf(tree, leaves, place, next < size ? mergeOf(token, load<u32>(parts + 16 * next, 8)) : NO_MERGE);
  }
}

/** A window at a time; src/tokens/js/merge.ts says why that is exact. `lengths` takes a byte for each token. */
function countLong(start: usize, end: usize, lengths: usize): u32 {
  const parts = (lengths + end - start + 15) & ~15;
  let count: usize = 0;
  let back: usize = 4;
  for (let done = start; done < end; ) {
    const kept = count > back ? count - back : 0;
    let from = done;
    for (let index = kept; index < count; index++) from -= load<u8>(lengths + index);
    const size = min(end, done + WINDOW) - from;
    mergeWindow(from, size, parts);
    if (kept && load<u32>(parts) != <u32>load<u8>(lengths + kept)) {
      back *= 2;
      continue;
    }
    count = kept;
    for (let at: usize = 0; at < size; at = load<u32>(parts + 16 * at)) {
      store<u8>(lengths + count++, load<u32>(parts + 16 * at) - <u32>at);
    }
    done = from + size;
    back = 4;
  }
  return <u32>count;
}

export function countMerged(start: usize, end: usize, scratch: usize): u32 {
  return end - start <= SHORT ? countShort(start, end - start) : countLong(start, end, scratch);
}
