// What lines, words and names have in common: their hash, and their offsets as JavaScript counts them.
import { firstBytes, mix, within } from '../bits';

@inline
export function spanHash(start: usize, end: usize, foldsCase: bool): u32 {
  let lanes = i32x4.splat(0);
  for (let at = start; at < end; at += 16) {
    let bytes = v128.load(at);
    if (foldsCase) bytes = v128.or(bytes, v128.andnot(i8x16.splat(0x20), i32x4.shr_u(bytes, 2)));
    bytes = v128.and(bytes, v128.load(firstBytes(min<usize>(end - at, 16))));
    lanes = i32x4.mul(i32x4.add(lanes, bytes), i32x4.splat(0x9e3779b1));
    lanes = v128.xor(lanes, i32x4.shr_u(lanes, 15));
  }
  const sum =
    i32x4.extract_lane(lanes, 0) * 0x85ebca6b +
    i32x4.extract_lane(lanes, 1) * 0xc2b2ae35 +
    i32x4.extract_lane(lanes, 2) * 0x27d4eb2f +
    i32x4.extract_lane(lanes, 3) * 0x165667b1;
  return max<u32>(1, mix(sum + <u32>(end - start)) >> 2);
}

/** Turns the addresses at `first`, `first + stride`… below `end`, which must ascend, into UTF-16 offsets. */
export function toOffsets(text: usize, first: usize, end: usize, stride: usize, isAscii: bool): void {
  let block = text;
  let surplus: u32 = 0;
  for (let field = first; field < end; field += stride) {
    const at = <usize>load<u32>(field);
    let offset = <u32>(at - text);
    if (!isAscii) {
      for (; block + 16 <= at; block += 16) surplus += surplusOf(v128.load(block));
      offset -= surplus + surplusOf(v128.and(v128.load(block), v128.load(firstBytes(at - block))));
    }
    store<u32>(field, offset);
  }
}

/** Bytes minus UTF-16 units, for the characters that begin here. */
@inline
function surplusOf(bytes: v128): u32 {
  return popcnt(i8x16.bitmask(within(bytes, 0xc0, 0xff)) | (i8x16.bitmask(within(bytes, 0xe0, 0xff)) << 16));
}

/** Three bytes of UTF-8 as one number, which sorts as the code point does. */
@inline
export function tripleAt(at: usize): u32 {
  return (<u32>load<u8>(at) << 16) | (<u32>load<u8>(at, 1) << 8) | load<u8>(at, 2);
}
