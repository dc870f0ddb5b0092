// Finds a text's lines, words and names, as src/kernels/js/scan.ts defines them. Words and names come from bit masks,
// 64 bytes at a time. Linear; the slowest input is CJK, where every character begins a word.
//
//   scratch: | gutter bits | line hashes | line spans | words | names | hash table |
//   RESULTS: lines, values in words, values in all
import { below, equalTo, mask64, maskOf, rangeOf, within } from '../bits';
import { RESULTS, scratchAfter } from '../layout';
import { countLines, scanLines } from './lines';
import { toOffsets } from './spans';
import { addName, addRun, beginTerms, fileWords, namesEnd, wordsEnd } from './terms';

/** Moves a mask up by `count` bytes, and fills in from the block before. */
@inline
function shifted(bits: u64, before: u64, count: u64): u64 {
  return (bits << count) | (before >> (64 - count));
}

/** The address of the last of `starts` below bit `end`, or else `earlier`. */
@inline
function startBefore(at: usize, starts: u64, end: usize, earlier: usize): usize {
  const candidates = starts & below(end);
  return select<usize>(at + 63 - <usize>clz(candidates), earlier, candidates != 0);
}

function scanTerms(text: usize, end: usize, gutters: usize): void {
  let wordBefore: u64 = 0;
  let partBefore: u64 = 0;
  let nameBefore: u64 = 0;
  let doubleBefore: u64 = 0;
  let carry: u64 = 0;
  let wordStart = text;
  let nameStart = text;
  for (let at = text; at <= end; at += 64) {
    const a = v128.load(at);
    const b = v128.load(at, 16);
    const c = v128.load(at, 32);
    const d = v128.load(at, 48);
    const counted = below(end - at) & ~load<u64>(gutters + ((at - text) >> 3));
    const upper = rangeOf(a, b, c, d, 0x41, 0x5a);
    const digit = rangeOf(a, b, c, d, 0x30, 0x39);
    const alphanumeric = rangeOf(a, b, c, d, 0x61, 0x7a) | upper | digit;
    const underscore = maskOf(a, b, c, d, 0x5f);
    const joiner = rangeOf(a, b, c, d, 0x2d, 0x2e) & counted;

    const word = (alphanumeric | mask64(a, b, c, d)) & counted;
    const afterWord = shifted(word, wordBefore, 1);
    const wordStarts = word & ~afterWord;
    let ends = ~word & afterWord & shifted(word, wordBefore, 2) & shifted(word, wordBefore, 3);
    for (; ends; ends &= ends - 1) {
      const bit = <usize>ctz(ends);
      addRun(startBefore(at, wordStarts, bit, wordStart), at + bit);
    }
    wordStart = startBefore(at, wordStarts, 64, wordStart);
    wordBefore = word;

    // One or two joiners belong to a name if it goes on after them, perhaps in the next block.
    const ahead = v128.load(at, 64);
    const lettersAhead = v128.or(within(v128.or(ahead, i8x16.splat(0x20)), 0x61, 0x7a), within(ahead, 0x30, 0x39));
    const partAhead = <u64>i8x16.bitmask(v128.or(lettersAhead, equalTo(ahead, 0x5f)));
    const joinerAhead = <u64>i8x16.bitmask(within(ahead, 0x2d, 0x2e));
    const part = (alphanumeric | underscore) & counted;
    const opening = joiner & shifted(part, partBefore, 1);
    const single = opening & ((part >> 1) | (partAhead << 63));
    const double = opening & ((joiner >> 1) | (joinerAhead << 63)) & ((part >> 2) | (partAhead << 62));
    const name = part | single | double | shifted(double, doubleBefore, 1);
    const afterName = shifted(name, nameBefore, 1);
    const nameStarts = name & ~afterName;

    // Adding sends a carry from anything specific in a name to just past its end.
    const specific = name & (joiner | digit | underscore | (upper & afterName));
    const sum = name + specific + carry;
    carry = (specific | (name & ~sum)) >> 63;
    for (ends = sum & ~name; ends; ends &= ends - 1) {
      const bit = <usize>ctz(ends);
      addName(startBefore(at, nameStarts, bit, nameStart), at + bit);
    }
    nameStart = startBefore(at, nameStarts, 64, nameStart);
    partBefore = part;
    nameBefore = name;
    doubleBefore = double;
  }
}

/** Returns the address of the four arrays, which follow one another. */
export function scan(text: usize, length: usize, isAscii: bool): usize {
  const end = text + length;
  store<u32>(end, 0x0a);
  const lineCount = countLines(text, end);
  const gutters = scratchAfter(end);
  const hashes = gutters + ((length >> 6) << 3) + 16;
  const spans = hashes + 4 * lineCount;
  const words = spans + 8 * lineCount;
  const names = beginTerms(words, length);
  memory.fill(gutters, 0, hashes - gutters);
  scanLines(text, end, hashes, spans, gutters);
  scanTerms(text, end, gutters);
  fileWords();

  toOffsets(text, spans, words, 4, isAscii);
  toOffsets(text, names + 4, namesEnd, 12, isAscii);
  toOffsets(text, names + 8, namesEnd, 12, isAscii);
  memory.copy(wordsEnd, names, namesEnd - names);
  store<u32>(RESULTS, lineCount);
  store<u32>(RESULTS, (wordsEnd - words) >> 2, 4);
  store<u32>(RESULTS, (wordsEnd - hashes + namesEnd - names) >> 2, 8);
  return hashes;
}
