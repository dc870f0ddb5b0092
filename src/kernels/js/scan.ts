// One pass over a text that finds its lines, its words and its names.
//
// A word is three or more letters and digits (U+00C0 to U+1FFF count as letters), or two adjacent CJK characters.
// A name is 4 to 120 ASCII characters: letters, digits and underscores, joined by up to two dots or hyphens at a time,
// with at least one joiner, digit, underscore or inner capital.
import { type Scan, splitScan } from '../kernels.ts';
import { type Source, stringOf } from '../text-handle.ts';
import { Distinct } from './distinct.ts';
import { FOLD_CASE, spanHash } from './span-hash.ts';
import { toUtf8, type Utf8 } from './utf8.ts';

export type { Scan };

const LOWER = 1;
const UPPER = 2;
const DIGIT = 4;
const UNDERSCORE = 8;
const JOINER = 16;
const WIDE = 32;
const ALPHANUMERIC = LOWER | UPPER | DIGIT;
const KINDS = new Uint8Array(256).fill(LOWER, 97, 123).fill(UPPER, 65, 91).fill(DIGIT, 48, 58).fill(WIDE, 128);
KINDS.fill(UNDERSCORE, 95, 96).fill(JOINER, 45, 47);

const words = new Distinct(2);
const names = new Distinct(3);
/** UTF-8 bytes minus UTF-16 units, up to the last byte that `unitsAt` was asked about. */
let surplus = 0;
let measured = 0;

/** The UTF-16 offset of a byte. Calls must not go backwards. */
function unitsAt(bytes: Uint8Array, at: number): number {
  for (; measured < at; measured++) {
    const byte = bytes[measured];
    if (byte >= 0xc0) surplus += byte < 0xe0 ? 1 : 2;
  }
  return at - surplus;
}

const isSpace = (byte: number): boolean => byte === 32 || byte === 9 || byte === 13;
/** Three bytes of UTF-8 as one number, which sorts as the code point does. */
const tripleAt = (view: DataView, at: number): number => view.getUint32(at) >>> 8;
/** U+3040 to U+D7AF, and U+F900 to U+FAFF. */
const isIdeographic = (triple: number): boolean =>
  (triple >= 0xe38180 && triple < 0xed9eb0) || (triple >= 0xefa480 && triple < 0xefac80);

/** Skips a line number as file viewers print it: `12→`, `12│`, `12|`, `12` and a tab, or `12:` before no digit. */
function afterGutter({ bytes, view }: Utf8, start: number): number {
  let at = start;
  while (bytes[at] === 32) at++;
  const digits = at;
  while (KINDS[bytes[at]] === DIGIT) at++;
  if (at === digits || at - digits > 7) return start;
  if (bytes[at] === 9 || bytes[at] === 124 || (bytes[at] === 58 && KINDS[bytes[at + 1]] !== DIGIT)) return at + 1;
  return tripleAt(view, at) === 0xe28692 || tripleAt(view, at) === 0xe29482 ? at + 3 : start;
}

function addWord(view: DataView, start: number, end: number): void {
  const index = words.indexOf(spanHash(view, start, end, FOLD_CASE));
  words.values[index + 1]++;
}

function addWords({ bytes, view }: Utf8, start: number, end: number): void {
  let first = start;
  let letters = 0;
  for (let at = start; at < end; ) {
    const byte = bytes[at];
    const next = at + (byte < 0x80 ? 1 : byte < 0xe0 ? 2 : byte < 0xf0 ? 3 : 4);
    if (KINDS[byte] & ALPHANUMERIC || (byte >= 0xc3 && byte < 0xe2)) letters++;
    else {
      if (letters >= 3) addWord(view, first, at);
      if (byte >= 0xe3 && isIdeographic(tripleAt(view, at)) && isIdeographic(tripleAt(view, next)))
        addWord(view, at, at + 6);
      first = next;
      letters = 0;
    }
    at = next;
  }
  if (letters >= 3) addWord(view, first, end);
}

function addNames({ bytes, view }: Utf8, start: number, end: number): void {
  for (let first = start; first < end; first++) {
    if (KINDS[bytes[first]] >= JOINER) continue;
    let kinds = KINDS[bytes[first]] & ~UPPER;
    let last = first + 1;
    for (let at = last; at < end && at - last <= 2; at++) {
      const kind = KINDS[bytes[at]];
      if (kind === WIDE) break;
      if (kind === JOINER) continue;
      kinds |= at > last ? JOINER : kind;
      last = at + 1;
    }
    if (kinds > LOWER && last - first >= 4 && last - first <= 120) {
      const known = names.length;
      if (names.indexOf(spanHash(view, first, last, 0)) === known) {
        names.values[known + 1] = unitsAt(bytes, first);
        names.values[known + 2] = names.values[known + 1] + last - first;
      }
    }
    first = last;
  }
}

/** Most runs are one plain word, and need no second look. */
function addTerms(utf8: Utf8, start: number, end: number): void {
  const { bytes, view } = utf8;
  for (let at = start; at < end; at++) {
    if (KINDS[bytes[at]] === 0) continue;
    const first = at++;
    let kinds = KINDS[bytes[first]] & ~UPPER;
    for (let kind = KINDS[bytes[at]]; kind !== 0; kind = KINDS[bytes[++at]]) kinds |= kind;
    if (at - first < 3) continue;
    if (kinds <= ALPHANUMERIC) addWord(view, first, at);
    else addWords(utf8, first, at);
    if (kinds > LOWER) addNames(utf8, first, at);
  }
}

export function scan(source: Source): Scan {
  const text = stringOf(source);
  const utf8 = toUtf8(text);
  const { bytes, view, length } = utf8;
  const isAscii = length === text.length;
  bytes[length] = 10;
  words.reset(length >> 4);
  names.reset(length >> 6);
  surplus = 0;
  measured = isAscii ? length : 0;

  const lines: number[] = [];
  const spans: number[] = [];
  for (let start = 0; start <= length; ) {
    let end = isAscii ? text.indexOf('\n', start) : bytes.indexOf(10, start);
    if (end < 0) end = length;
    let from = afterGutter(utf8, start);
    start = end + 1;
    spans.push(unitsAt(bytes, from));
    while (isSpace(bytes[from])) from++;
    while (end > from && isSpace(bytes[end - 1])) end--;
    lines.push(from === end ? 0 : spanHash(view, from, end, 0));
    addTerms(utf8, from, end);
    spans.push(unitsAt(bytes, end));
  }

  const values = new Int32Array(3 * lines.length + words.length + names.length);
  const result = splitScan(values, lines.length, words.length);
  result.lines.set(lines);
  result.lineSpans.set(spans);
  result.words.set(words.values.subarray(0, words.length));
  result.names.set(names.values.subarray(0, names.length));
  if (length > 1 << 16) for (const list of [words, names]) list.reset(0);
  return result;
}
