// The pre-tokenizer for ASCII, 64 bytes at a time. Each character class is a 64-bit mask, and the pattern becomes
// shifts and additions. A loop over characters mispredicts a branch at nearly every piece; this does not.
// Bit n is byte n, so `mask << 1` reads "the byte before is in mask".
import { below, mask64, maskOf, rangeOf } from '../bits';
import { contractionLength } from './pieces';

@inline
function firsts(runs: u64): u64 {
  return runs & ~(runs << 1);
}

@inline
function highest(bits: u64): u64 {
  return <u64>1 << (63 - clz(bits));
}

/**
 * Given that a piece starts at `at`, marks where the following ones do. It leaves out any that could depend on a byte
 * beyond ASCII or beyond the block, and so may mark none. The text must end in 0xFF.
 */
@inline
export function pieceStarts(at: usize): u64 {
  const a = v128.load(at);
  const b = v128.load(at, 16);
  const c = v128.load(at, 32);
  const d = v128.load(at, 48);
  const ascii = <usize>ctz(mask64(a, b, c, d));
  if (ascii < 4) return 0;

  const upper = rangeOf(a, b, c, d, 0x41, 0x5a);
  const lower = rangeOf(a, b, c, d, 0x61, 0x7a);
  const digit = rangeOf(a, b, c, d, 0x30, 0x39);
  const blank = maskOf(a, b, c, d, 0x20);
  const anyNewline = maskOf(a, b, c, d, 0x0a) | maskOf(a, b, c, d, 0x0d);
  const space = (blank | rangeOf(a, b, c, d, 0x09, 0x0d)) & ~anyNewline;
  const letter = upper | lower;
  const anySymbol = ~(letter | digit | space | anyNewline);

  // Symbols take the newlines and slashes that follow them. A carry runs from each first newline to the tail's end.
  const tailBytes = anyNewline | maskOf(a, b, c, d, 0x2f);
  const tailSeeds = anyNewline & (anySymbol << 1);
  const tail = (((tailBytes + tailSeeds) ^ tailBytes) & tailBytes) | tailSeeds;
  const newline = anyNewline & ~tail;
  const white = space | newline;

  // One blank leads symbols. One space of any kind, or one symbol that starts a piece, leads a word.
  const symbolStarts = firsts(anySymbol & ~tail) & ~(blank << 1);
  let starts = symbolStarts | (firsts(letter) & ~((space | symbolStarts) << 1)) | (upper & (lower << 1));

  // White space splits after its last newline, and before a final space.
  let indents = space & (newline << 1);
  for (let more = (space + indents) & newline; more; more &= more - 1) {
    indents ^= highest(indents & below(<usize>ctz(more)));
  }
  starts |= firsts(white) | indents | (space & ~(white >> 1));

  const fourthDigits = digit & (digit << 1) & (digit << 2);
  for (let group = firsts(digit); group; group = (group << 3) & fourthDigits) starts |= group;

  for (let quotes = maskOf(a, b, c, d, 0x27) & (letter << 1); quotes; quotes &= quotes - 1) {
    const quote = quotes & -quotes;
    const size = contractionLength(at + <usize>ctz(quotes));
    if (!size) continue;
    const next = quote << size;
    starts = (starts & ~(next - quote)) | next;
    // A word takes one contraction, so an apostrophe straight after it begins a new piece.
    quotes &= ~next;
  }

  // White space that reaches the limit may hold a later newline, so only its start is sure.
  const lastSolid: usize = 64 - <usize>clz(~white & below(ascii));
  return starts & below(min(ascii - 2, lastSolid + 1)) & ~1;
}
