// The lines of a scan. The text must end in a line feed.
import { equalTo, find, firstBytes } from '../bits';
import { spanHash, tripleAt } from './spans';

@inline
function isDigit(at: usize): bool {
  return <u32>load<u8>(at) - 0x30 < 10;
}

@inline
function isSpace(at: usize): bool {
  const byte = load<u8>(at);
  return byte == 0x20 || byte == 0x09 || byte == 0x0d;
}

@inline
function afterBlanks(start: usize): usize {
  let at = start;
  let blanks: usize;
  do {
    blanks = ctz(~i8x16.bitmask(equalTo(v128.load(at), 0x20)));
    at += blanks;
  } while (blanks == 16);
  return at;
}

/** The end of the line number at `digits`, or 0 if it is none. Marks its digits in `gutters`, a bit for each byte. */
function afterGutter(text: usize, digits: usize, gutters: usize): usize {
  let at = digits;
  while (isDigit(at)) at++;
  const byte = load<u8>(at);
  const isNarrow = byte == 0x09 || byte == 0x7c || (byte == 0x3a && !isDigit(at + 1));
  if (at - digits > 7 || !(isNarrow || tripleAt(at) == 0xe28692 || tripleAt(at) == 0xe29482)) return 0;
  const bit = <u32>(digits - text);
  store<u16>(gutters + (bit >> 3), <u32>load<u16>(gutters + (bit >> 3)) | (((1 << <u32>(at - digits)) - 1) << (bit & 7)));
  return at + (isNarrow ? 1 : 3);
}

export function countLines(text: usize, end: usize): u32 {
  let count: u32 = 1;
  for (let at = text; at < end; at += 16) {
    const inText = v128.load(firstBytes(min<usize>(end - at, 16)));
    count += popcnt(i8x16.bitmask(v128.and(equalTo(v128.load(at), 0x0a), inText)));
  }
  return count;
}

/** Writes each line's hash, and its span as addresses. */
export function scanLines(text: usize, textEnd: usize, hashes: usize, spans: usize, gutters: usize): void {
  for (let start = text, line: usize = 0; start <= textEnd; line++) {
    const feed = find(start, textEnd, 0x0a);
    let from = afterBlanks(start);
    const body = isDigit(from) ? afterGutter(text, from, gutters) : 0;
    if (body) from = afterBlanks(body);
    while (isSpace(from)) from++;
    let end = feed;
    while (end > from && isSpace(end - 1)) end--;
    store<u32>(hashes + (line << 2), from == end ? 0 : spanHash(from, end, false));
    store<u32>(spans + (line << 3), body ? body : start);
    store<u32>(spans + (line << 3), end, 4);
    start = feed + 1;
  }
}
