// XXH64. V8 compiles BigInt arithmetic that is wrapped in `asUintN(64, ...)` to plain 64-bit instructions, as long as
// values pass through a typed array rather than round a loop.
import type { Source } from '../text-handle.ts';
import { toUtf8 } from './utf8.ts';

const P1 = 0x9e3779b185ebca87n;
const P2 = 0xc2b2ae3d27d4eb4fn;
const P3 = 0x165667b19e3779f9n;
const P4 = 0x85ebca77c2b2ae63n;
const P5 = 0x27d4eb2f165667c5n;
const lanes = new BigUint64Array(4);

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
const rotate = (value: bigint, bits: bigint): bigint => wrap((value << bits) | (value >> (64n - bits)));

function round(lane: bigint, word: bigint): bigint {
  const sum = BigInt.asUintN(64, lane + word * 0xc2b2ae3d27d4eb4fn);
  return BigInt.asUintN(64, ((sum << 31n) | (sum >> 33n)) * 0x9e3779b185ebca87n);
}

export function hash(text: Source | Uint8Array): bigint {
  const { bytes, view, length } = toUtf8(text);
  const words = new BigUint64Array(bytes.buffer, 0, length >> 3);
  let at = 0;
  let state = P5;
  if (length >= 32) {
    lanes.set([P1 + P2, P2, 0n, -P1]);
    at = length & ~31;
    for (let word = 0; word < at >> 3; word++) lanes[word & 3] = round(lanes[word & 3], words[word]);
    state = wrap(rotate(lanes[0], 1n) + rotate(lanes[1], 7n) + rotate(lanes[2], 12n) + rotate(lanes[3], 18n));
    for (const lane of lanes) state = wrap((state ^ round(0n, lane)) * P1 + P4);
  }
  state = wrap(state + BigInt(length));
  for (; at + 8 <= length; at += 8) state = wrap(rotate(state ^ round(0n, words[at >> 3]), 27n) * P1 + P4);
  if (at + 4 <= length) {
    state = wrap(rotate(state ^ wrap(BigInt(view.getUint32(at, true)) * P1), 23n) * P2 + P3);
    at += 4;
  }
  for (; at < length; at++) state = wrap(rotate(state ^ wrap(BigInt(bytes[at]) * P5), 11n) * P1);
  state = wrap((state ^ (state >> 33n)) * P2);
  state = wrap((state ^ (state >> 29n)) * P3);
  return state ^ (state >> 32n);
}
