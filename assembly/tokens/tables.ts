// The merges, indexed by the pair that they join.
//
//   BYTE_PAIRS  u32 per two bytes   the token that they merge into
//   PAIRS       u64 per slot        left << 36 | right << 18 | merged; open addressing, commonest first
//   FILTER      8 bits per slot     turns away nine in ten absent pairs without a visit to PAIRS
import { BYTE_PAIRS, FILTER, HIGHS, LEFTS, MERGES, PAIRS, RIGHTS } from '../layout';

export const NO_MERGE: u32 = 0x3ffff;
const LAST_SLOT: u32 = (1 << 18) - 1;

@inline
export function hashPair(left: u32, right: u32): u32 {
  return ((left * 0x9e3779b1) ^ right) * 0x85ebca6b;
}

/** The two tokens that a merge joins. The caches take their place once the vocabulary has been indexed. */
@inline
export function leftOf(merge: u32): u32 {
  return <u32>load<u16>(LEFTS + 2 * merge) | ((<u32>load<u8>(HIGHS + merge) & 3) << 16);
}

@inline
export function rightOf(merge: u32): u32 {
  return <u32>load<u16>(RIGHTS + 2 * merge) | ((<u32>load<u8>(HIGHS + merge) >> 2) << 16);
}

export function indexMerges(): void {
  for (let at: usize = 0; at < 4 << 16; at += 16) v128.store(BYTE_PAIRS + at, i32x4.splat(NO_MERGE));
  for (let merge: u32 = 0; merge < MERGES; merge++) {
    const left = leftOf(merge);
    const right = rightOf(merge);
    if ((left | right) < 256) {
      store<u32>(BYTE_PAIRS + 4 * (left | (right << 8)), 256 + merge);
      continue;
    }
    const hash = hashPair(left, right);
    let slot = hash >> 14;
    store<u8>(FILTER + slot, <u32>load<u8>(FILTER + slot) | (1 << ((hash >> 11) & 7)));
    while (load<u64>(PAIRS + 8 * slot)) slot = (slot + 1) & LAST_SLOT;
    store<u64>(PAIRS + 8 * slot, (<u64>left << 36) | (<u64>right << 18) | (256 + merge));
  }
}

@inline
export function mergeOfBytes(at: usize): u32 {
  return load<u32>(<usize>load<u16>(at) << 2, BYTE_PAIRS);
}

/** The token that two tokens merge into, of which at least one is longer than a byte. */
@inline
export function mergeOf(left: u32, right: u32): u32 {
  const hash = hashPair(left, right);
  let slot = hash >> 14;
  if (!((<u32>load<u8>(slot, FILTER) >> ((hash >> 11) & 7)) & 1)) return NO_MERGE;
  const key = (<u64>left << 18) | right;
  let entry = load<u64>(slot << 3, PAIRS);
  while (entry >> 18 != key && entry) {
    slot = (slot + 1) & LAST_SLOT;
    entry = load<u64>(slot << 3, PAIRS);
  }
  return entry ? <u32>entry & NO_MERGE : NO_MERGE;
}
