// Small helpers that the kernels share.

/** The MurmurHash3 finaliser. */
@inline
export function mix(value: u32): u32 {
  let bits = (value ^ (value >> 16)) * 0x85ebca6b;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35;
  return bits ^ (bits >> 16);
}

const RAMP = memory.data<u64>([u64.MAX_VALUE, u64.MAX_VALUE, 0, 0], 32);

/** Where to load a 16-byte mask that keeps the first `count` bytes, for a count up to 16. */
@inline
export function firstBytes(count: usize): usize {
  return RAMP + 16 - count;
}

@inline
export function equalTo(bytes: v128, value: i8): v128 {
  return i8x16.eq(bytes, i8x16.splat(value));
}

/** The lanes from `low` to `high`. Adding moves `low` to -128, so that one signed comparison tests both ends. */
@inline
export function within(bytes: v128, low: i32, high: i32): v128 {
  return i8x16.lt_s(i8x16.add(bytes, i8x16.splat(<i8>(128 - low))), i8x16.splat(<i8>(high - low - 127)));
}

/** One bit for each of 64 lanes. */
@inline
export function mask64(a: v128, b: v128, c: v128, d: v128): u64 {
  const low = <u32>(i8x16.bitmask(a) | (i8x16.bitmask(b) << 16));
  const high = <u32>(i8x16.bitmask(c) | (i8x16.bitmask(d) << 16));
  return <u64>low | (<u64>high << 32);
}

@inline
export function maskOf(a: v128, b: v128, c: v128, d: v128, value: i8): u64 {
  return mask64(equalTo(a, value), equalTo(b, value), equalTo(c, value), equalTo(d, value));
}

@inline
export function rangeOf(a: v128, b: v128, c: v128, d: v128, low: i32, high: i32): u64 {
  return mask64(within(a, low, high), within(b, low, high), within(c, low, high), within(d, low, high));
}

/** The bits below `count`, which may be 64 or more. */
@inline
export function below(count: usize): u64 {
  return count >= 64 ? u64.MAX_VALUE : (<u64>1 << count) - 1;
}

/** May read 15 bytes past either range. */
export function sameBytes(a: usize, b: usize, size: usize): bool {
  for (let at: usize = 0; at < size; at += 16) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(a + at), v128.load(b + at)));
    if (differing) return at + ctz(differing) >= size;
  }
  return true;
}

/** The first `value` from `start` on, or `end`. */
@inline
export function find(start: usize, end: usize, value: i8): usize {
  for (let at = start; at < end; at += 32) {
    const hits =
      i8x16.bitmask(equalTo(v128.load(at), value)) | (i8x16.bitmask(equalTo(v128.load(at, 16), value)) << 16);
    if (hits) return min(at + <usize>ctz(hits), end);
  }
  return end;
}

/** The length in bytes of the UTF-8 character that begins with `lead`. */
@inline
export function widthOf(lead: u32): usize {
  return 1 + <usize>(lead >= 0x80) + <usize>(lead >= 0xe0) + <usize>(lead >= 0xf0);
}
