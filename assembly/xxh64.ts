// XXH64 with seed 0. Four independent lanes already fill the multiplier; WASM SIMD has no fast 64-bit product.

const P1: u64 = 0x9e3779b185ebca87;
const P2: u64 = 0xc2b2ae3d27d4eb4f;
const P3: u64 = 0x165667b19e3779f9;
const P4: u64 = 0x85ebca77c2b2ae63;
const P5: u64 = 0x27d4eb2f165667c5;

@inline
function round(lane: u64, word: u64): u64 {
  return rotl(lane + word * P2, 31) * P1;
}

@inline
function absorb(state: u64, lane: u64): u64 {
  return (state ^ round(0, lane)) * P1 + P4;
}

export function hash(text: usize, length: usize): u64 {
  const end = text + length;
  let at = text;
  let state = P5;
  if (length >= 32) {
    let a = P1 + P2;
    let b = P2;
    let c: u64 = 0;
    let d = <u64>0 - P1;
    for (; at + 32 <= end; at += 32) {
      a = round(a, load<u64>(at));
      b = round(b, load<u64>(at, 8));
      c = round(c, load<u64>(at, 16));
      d = round(d, load<u64>(at, 24));
    }
    state = rotl(a, 1) + rotl(b, 7) + rotl(c, 12) + rotl(d, 18);
    state = absorb(absorb(absorb(absorb(state, a), b), c), d);
  }
  state += length;
  for (; at + 8 <= end; at += 8) state = rotl(state ^ round(0, load<u64>(at)), 27) * P1 + P4;
  if (at + 4 <= end) {
    state = rotl(state ^ (<u64>load<u32>(at) * P1), 23) * P2 + P3;
    at += 4;
  }
  for (; at < end; at++) state = rotl(state ^ (<u64>load<u8>(at) * P5), 11) * P1;
  state = (state ^ (state >> 33)) * P2;
  state = (state ^ (state >> 29)) * P3;
  return state ^ (state >> 32);
}
