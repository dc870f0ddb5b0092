// Outlines a JSON text, a page at a time, as src/kernels/js/outline.ts does and src/kernels/outline.ts describes.
// Quotes and escapes are found 64 bytes at a time as masks, so only the bytes outside strings are visited one by one.
// Linear; the slowest input has no strings.
//
//   scratch: | kind, start, end | for each mark that ends in this page
//   RESULTS: address of the marks, deepest nesting, values, objects, whether a character may be beyond Latin-1
import { below, equalTo, mask64, maskOf, within } from './bits';
import { INPUT, reserve, RESULTS, scratchAfter } from './layout';

const LONG_STRING = 4096;
const EVEN: u64 = 0x5555555555555555;

// Positions count from the start of the whole text.
let depth = 0;
let deepest = 0;
let values = 0;
let objects = 0;
let listDepth = 0;
let itemStart = 0;
let stringStart = 0;
let stringFirst: u32 = 0;
let digits = 0;
let lastFree = 0;
let lastSpecial = 0;
let isWide = false;
let escapeCarry: u64 = 0;
let stringCarry: u64 = 0;
let out: usize = 0;

export function startOutline(): void {
  depth = deepest = objects = listDepth = digits = 0;
  values = 1;
  itemStart = lastFree = lastSpecial = stringStart = -1;
  stringFirst = 0;
  isWide = false;
  escapeCarry = stringCarry = 0;
}

function mark(kind: i32, start: i32, end: i32): void {
  store<i32>(out, kind);
  store<i32>(out, start, 4);
  store<i32>(out, end, 8);
  out += 12;
}

/** The bytes that follow an odd run of backslashes. Adding a run's first bit to it carries a bit past its end. */
@inline
function escapedBy(all: u64): u64 {
  const slashes = all & ~escapeCarry;
  const follows = (slashes << 1) | escapeCarry;
  const sum = (slashes & ~EVEN & ~follows) + slashes;
  escapeCarry = <u64>(sum < slashes);
  return (EVEN ^ (sum << 1)) & follows;
}

/** The bytes from each opening quote up to, but without, its closing quote. */
@inline
function stringsOf(quotes: u64): u64 {
  let inside = quotes ^ (quotes << 1);
  inside ^= inside << 2;
  inside ^= inside << 4;
  inside ^= inside << 8;
  inside ^= inside << 16;
  inside ^= inside << 32;
  inside ^= stringCarry;
  stringCarry = <u64>(<i64>inside >> 63);
  return inside;
}

/** Lanes with a backslash, a control character or a byte beyond ASCII, which as a signed number is negative. */
@inline
function special(bytes: v128): v128 {
  return v128.or(i8x16.lt_s(bytes, i8x16.splat(0x20)), equalTo(bytes, 0x5c));
}

@inline
function visit(byte: u32, position: i32): void {
  if (byte - 0x30 < 10) {
    if (++digits > 15) lastFree = position;
    return;
  }
  if (byte == 0x2c) values++;
  else if (byte == 0x3a) {
    if (stringFirst - 0x30 < 10) lastFree = position;
  } else if ((byte | 0x20) == 0x7b) {
    values++;
    if (byte == 0x7b) {
      objects++;
      if (listDepth && depth == listDepth) itemStart = position;
    } else if (!listDepth && <u32>depth < 2) listDepth = depth + 1;
    deepest = max(deepest, ++depth);
  } else if ((byte | 0x20) == 0x7d) {
    if (--depth < listDepth) listDepth = 0;
    if (itemStart >= 0 && depth == listDepth) {
      mark(<i32>(lastFree > itemStart), itemStart, position + 1);
      itemStart = -1;
    }
  } else if (digits || byte < 0x61) lastFree = position;
  digits = 0;
}

/** `length` is a multiple of 64 for every page but the last. Returns how many marks end in the page. */
export function outlinePage(length: usize, base: i32): usize {
  const marks = scratchAfter(INPUT + length);
  reserve(marks + 6 * length + 24);
  out = marks;
  if (stringStart + 1 == base && base) stringFirst = load<u8>(INPUT);
  for (let offset: usize = 0; offset < length; offset += 64) {
    const at = INPUT + offset;
    const position = base + <i32>offset;
    const valid = below(length - offset);
    const a = v128.load(at);
    const b = v128.load(at, 16);
    const c = v128.load(at, 32);
    const d = v128.load(at, 48);
    const specials = mask64(special(a), special(b), special(c), special(d)) & valid;
    let quotes = maskOf(a, b, c, d, 0x22);
    let free: u64 = 0;
    if (specials | escapeCarry) {
      const escaped = escapedBy(maskOf(a, b, c, d, 0x5c)) & valid;
      quotes &= ~escaped;
      const numeric = escaped & maskOf(a, b, c, d, 0x75);
      free = numeric | (escaped & maskOf(a, b, c, d, 0x2f));
      if (!isWide) {
        const leads = mask64(within(a, 0xc4, 0xfe), within(b, 0xc4, 0xfe), within(c, 0xc4, 0xfe), within(d, 0xc4, 0xfe));
        isWide = ((leads & valid) | numeric) != 0;
      }
    }
    const inside = stringsOf(quotes);
    for (let rest = (quotes | ~inside | free) & valid; rest; rest &= rest - 1) {
      const index = <i32>ctz(rest);
      const bit = rest & -rest;
      const here = position + index;
      if (free & bit) lastFree = here;
      else if (!(quotes & bit)) visit(load<u8>(at + index), here);
      else if (inside & bit) {
        stringStart = here;
        stringFirst = load<u8>(at + index, 1);
      } else if (here - stringStart > LONG_STRING && lastSpecial < stringStart && !(specials & (bit - 1))) {
        mark(2, stringStart + 1, here);
      }
    }
    if (specials) lastSpecial = position + 63 - <i32>clz(specials);
  }
  store<u32>(RESULTS, marks);
  store<i32>(RESULTS, deepest, 4);
  store<i32>(RESULTS, values, 8);
  store<i32>(RESULTS, objects, 12);
  store<i32>(RESULTS, <i32>isWide, 16);
  return (out - marks) / 12;
}
