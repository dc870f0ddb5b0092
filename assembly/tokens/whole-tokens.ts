// Three in four of the pieces that a text uses for the first time are one token. These tables answer for most of those
// with one look-up, where merging takes a dozen. They are built from the merges, and never change. A key is a token's
// bytes, inverted so that padding differs from any byte.
//
//   SHORT_TOKENS  buckets of four keys of 8 bytes
//   LONG_TOKENS   buckets of two keys of 16 bytes, for tokens of 9 to 15
import { LONG_TOKENS, RESIDENT, SHORT_TOKENS } from '../layout';
import { leftOf, rightOf } from './tables';

/** Later tokens are rarer, and the tables are nearly full by then. */
const INDEXED_TOKENS: u32 = 120000;

@inline
function bucketOf(key: v128): usize {
  const high = i64x2.extract_lane(key, 1);
  const hash = <u64>(i64x2.extract_lane(key, 0) ^ rotl(high, 29)) * 0x9e3779b97f4a7c15;
  return select<usize>(LONG_TOKENS + (<usize>(hash >> 50) << 5), SHORT_TOKENS + (<usize>(hash >> 49) << 5), high != 0);
}

@inline
function lengthOf(key: v128): usize {
  return popcnt(i8x16.bitmask(i8x16.ne(key, i8x16.splat(0))));
}

@inline
function insert(key: v128, length: usize): void {
  const bucket = bucketOf(key);
  for (let slot = bucket; slot < bucket + 32; slot += length > 8 ? 16 : 8) {
    if (load<u64>(slot)) continue;
    if (length > 8) v128.store(slot, key);
    else v128.store64_lane(slot, key, 0);
    return;
  }
}

/** Keeps each token's key at RESIDENT meanwhile. It is empty if the token is too long, or made of one that comes later. */
export function indexWholeTokens(): void {
  memory.fill(RESIDENT, 0, 16 * INDEXED_TOKENS);
  for (let byte: u32 = 0; byte < 256; byte++) store<u8>(RESIDENT + 16 * byte, ~byte);
  for (let token: u32 = 256; token < INDEXED_TOKENS; token++) {
    if (max(leftOf(token - 256), rightOf(token - 256)) >= token) continue;
    const left = v128.load(RESIDENT + 16 * leftOf(token - 256));
    const right = v128.load(RESIDENT + 16 * rightOf(token - 256));
    const leftLength = lengthOf(left);
    const length = leftLength + lengthOf(right);
    if (!leftLength || length == leftLength || length > 15) continue;
    const lanes = i8x16.sub(i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), i8x16.splat(<i8>leftLength));
    const key = v128.or(left, i8x16.swizzle(right, lanes));
    v128.store(RESIDENT + 16 * token, key);
    insert(key, length);
  }
}

/** Never true of a piece that is more than one token, and not true of all that are one. */
@inline
export function isWholeToken(key: v128): bool {
  const bucket = bucketOf(key);
  const first = v128.load(bucket);
  const second = v128.load(bucket, 16);
  if (i64x2.extract_lane(key, 1)) return i8x16.all_true(i8x16.eq(first, key)) || i8x16.all_true(i8x16.eq(second, key));
  const wanted = i64x2.shuffle(key, key, 0, 0);
  return v128.any_true(v128.or(i64x2.eq(first, wanted), i64x2.eq(second, wanted)));
}
