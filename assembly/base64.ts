// Decodes the inlined vocabulary. It runs once, before JavaScript would have warmed up, and several times as fast.
import { INPUT } from './layout';

/** Decodes the base64 at INPUT to `target`, 16 characters at a time. It may write 16 bytes too many. */
export function decodeBase64(length: usize, target: usize): void {
  // The high half of a character says what to add to it. Only "/" differs from its neighbour "+".
  const offsets = i8x16(0, 0, 19, 4, -65, -65, -71, -71, 0, 0, 0, 0, 0, 0, 0, 0);
  for (let at = INPUT, out = target; at < INPUT + length; at += 16, out += 12) {
    const text = v128.load(at);
    const slashes = v128.and(i8x16.eq(text, i8x16.splat(0x2f)), i8x16.splat(3));
    const values = i8x16.sub(i8x16.add(text, i8x16.swizzle(offsets, i8x16.shr_u(text, 4))), slashes);
    const sixes = v128.and(values, i8x16.splat(63));
    const twelves = v128.or(i16x8.shr_u(i16x8.shl(sixes, 8), 2), i16x8.shr_u(sixes, 8));
    const triples = i32x4.dot_i16x8_s(twelves, i32x4.splat(0x11000));
    v128.store(out, i8x16.shuffle(triples, triples, 2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0));
  }
}
