// MinHash, as src/kernels/js/minhash.ts defines it. Words are found 64 bytes at a time from bit masks, and a batch of
// shingles then meets the permutations four to an instruction. Linear; one-letter words are the slowest input.
import { below, firstBytes, mask64, mix, within } from './bits';
import { INPUT, RESULTS } from './layout';

const BATCH_BYTES: usize = 4096;
const BATCH = memory.data(<i32>BATCH_BYTES + 256, 16);
const MULTIPLIERS = memory.data(512, 16);
for (let at: u32 = 0; at < 128; at++) store<u32>(MULTIPLIERS + 4 * at, mix((at + 1) * 0x9e3779b1) | 1);

@inline
function step(state: u32, chunk: u32): u32 {
  return rotl((state ^ chunk) * 0x9e3779b1, 15);
}

@inline
function hashWord(start: usize, end: usize): u32 {
  let state: u32 = 0;
  for (let at = start; at < end; at += 16) {
    const mask = firstBytes(min<usize>(end - at, 16));
    state = step(state, load<u32>(at) & load<u32>(mask));
    state = step(state, load<u32>(at, 4) & load<u32>(mask, 4));
    state = step(state, load<u32>(at, 8) & load<u32>(mask, 8));
    state = step(state, load<u32>(at, 12) & load<u32>(mask, 12));
  }
  return state;
}

@inline
function shingle(first: u32, second: u32, third: u32): u32 {
  return mix(first * 0x27d4eb2f + second * 0x165667b1 + third) | 1;
}

/** Letters, digits and every byte beyond ASCII. */
@inline
function inWord(bytes: v128): v128 {
  return v128.or(bytes, v128.or(within(v128.or(bytes, i8x16.splat(0x20)), 0x61, 0x7a), within(bytes, 0x30, 0x39)));
}

@inline
function wideLead(bytes: v128): v128 {
  return within(bytes, 0xe0, 0xff);
}

@inline
function continues(bytes: v128): v128 {
  return i8x16.lt_s(bytes, i8x16.splat(-64));
}

function absorb(from: usize, end: usize): void {
  for (let lane: usize = 0; lane < 512; lane += 64) {
    const timesA = v128.load(MULTIPLIERS + lane);
    const timesB = v128.load(MULTIPLIERS + lane, 16);
    const timesC = v128.load(MULTIPLIERS + lane, 32);
    const timesD = v128.load(MULTIPLIERS + lane, 48);
    let a = v128.load(RESULTS + lane);
    let b = v128.load(RESULTS + lane, 16);
    let c = v128.load(RESULTS + lane, 32);
    let d = v128.load(RESULTS + lane, 48);
    // Two shingles a round. An odd batch ends with its last one twice, which changes no minimum.
    store<u32>(end, load<u32>(end - 4));
    for (let at = from; at < end; at += 8) {
      const one = v128.load32_splat(at);
      const two = v128.load32_splat(at, 4);
      a = i32x4.min_s(a, i32x4.min_s(i32x4.mul(one, timesA), i32x4.mul(two, timesA)));
      b = i32x4.min_s(b, i32x4.min_s(i32x4.mul(one, timesB), i32x4.mul(two, timesB)));
      c = i32x4.min_s(c, i32x4.min_s(i32x4.mul(one, timesC), i32x4.mul(two, timesC)));
      d = i32x4.min_s(d, i32x4.min_s(i32x4.mul(one, timesD), i32x4.mul(two, timesD)));
    }
    v128.store(RESULTS + lane, a);
    v128.store(RESULTS + lane, b, 16);
    v128.store(RESULTS + lane, c, 32);
    v128.store(RESULTS + lane, d, 48);
  }
}

/** The end of a word that fills a whole block. */
function longWordEnd(start: usize, end: usize): usize {
  for (let at = start; at < end; at += 16) {
    const bytes = v128.load(at);
    const outside = ~i8x16.bitmask(v128.andnot(inWord(bytes), wideLead(bytes))) & 0xffff;
    if (outside) return min(at + <usize>ctz(outside), end);
  }
  return end;
}

/** Writes the signature to RESULTS. */
export function minhash(text: usize, length: usize): void {
  for (let lane: usize = 0; lane < 512; lane += 16) v128.store(RESULTS + lane, i32x4.splat(i32.MAX_VALUE));
  const end = text + length;
  let first: u32 = 0;
  let second: u32 = 0;
  let out = BATCH;
  // The first two words complete no shingle.
  let from = BATCH + 8;
  for (let at = text; at < end; ) {
    const a = v128.load(at);
    const b = v128.load(at, 16);
    const c = v128.load(at, 32);
    const d = v128.load(at, 48);
    const word = mask64(inWord(a), inWord(b), inWord(c), inWord(d)) & below(end - at);
    let breaks: u64 = 0;
    if (mask64(a, b, c, d)) {
      // A word breaks before and after each character of three or four bytes.
      const wide = mask64(wideLead(a), wideLead(b), wideLead(c), wideLead(d));
      const tails = mask64(continues(a), continues(b), continues(c), continues(d));
      breaks = wide | ((tails + (wide << 1)) & ~tails);
    }
    let starts = word & (~(word << 1) | breaks);
    let ends = (word << 1) & (~word | breaks);
    if (starts & 1 && !ends) {
      const after = longWordEnd(at, end);
      const third = hashWord(at, after);
      store<u32>(out, shingle(first, second, third));
      out += 4;
      first = second;
      second = third;
      at = after;
    } else {
      for (; ends; ends &= ends - 1, starts &= starts - 1) {
        const third = hashWord(at + <usize>ctz(starts), at + <usize>ctz(ends));
        store<u32>(out, shingle(first, second, third));
        out += 4;
        first = second;
        second = third;
      }
      // The next block begins with the word that this one left unfinished.
      at += <usize>ctz(starts);
    }
    if (out >= BATCH + BATCH_BYTES) {
      absorb(from, out);
      from = out = BATCH;
    }
  }
  if (from != BATCH && out <= from) {
    store<u32>(from, shingle(0, <u32>length, hashWord(text, end)));
    out = from + 4;
  }
  if (out > from) absorb(from, out);
}

/** How many values agree between the two signatures at INPUT. */
export function agreeing(): i32 {
  let equal = i32x4.splat(0);
  for (let at = INPUT; at < INPUT + 512; at += 16) equal = i32x4.sub(equal, i32x4.eq(v128.load(at), v128.load(at, 512)));
  equal = i32x4.add(equal, i32x4.shuffle(equal, equal, 2, 3, 0, 1));
  return i32x4.extract_lane(equal, 0) + i32x4.extract_lane(equal, 1);
}
