// The o200k_base pre-tokenizer, written out by hand. Its pattern, in which U and L both take caseless letters and marks:
//
//   lead? U* L+ contraction? | lead? U+ L* contraction? | N{1,3} | ' '? symbol+ [\r\n/]* | \s*[\r\n]+ | \s+(?!\S) | \s+
import * as layout from '../layout.ts';
import * as tables from './tables.ts';

// Local copies, which V8 folds into the code as it does not for imports.
const { CLASS_BLOCKS, DIGIT, LOWER, NEWLINE, SPACE, SYMBOL, UPPER } = layout;
const { file } = tables;
const LETTER = UPPER | LOWER;

export const widthOf = (lead: number): number => (lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4);

export function codePointAt(bytes: Uint8Array, at: number): number {
  const lead = bytes[at];
  if (lead < 0x80) return lead;
  const second = bytes[at + 1] & 63;
  if (lead < 0xe0) return ((lead & 31) << 6) | second;
  const third = bytes[at + 2] & 63;
  if (lead < 0xf0) return ((lead & 15) << 12) | (second << 6) | third;
  return ((lead & 7) << 18) | (second << 12) | (third << 6) | (bytes[at + 3] & 63);
}

function wideClassAt(bytes: Uint8Array, at: number): number {
  if (bytes[at] === 0xff) return 0;
  const point = codePointAt(bytes, at);
  return file[CLASS_BLOCKS + (file[point >> 7] << 7) + (point & 127)];
}

const classAt = (bytes: Uint8Array, at: number): number =>
  bytes[at] < 0x80 ? file[CLASS_BLOCKS + bytes[at]] : wideClassAt(bytes, at);

function runEnd(bytes: Uint8Array, start: number, kind: number): number {
  for (let at = start; ; ) {
    const byte = bytes[at];
    if (byte < 0x80) {
      if ((file[CLASS_BLOCKS + byte] & kind) === 0) return at;
      at++;
    } else if (wideClassAt(bytes, at) & kind) at += widthOf(byte);
    else return at;
  }
}

/** The length of 's, 't, 'm, 'd, 're, 've or 'll at an apostrophe, in any case; U+017F is a case of s. */
function contractionLength(bytes: Uint8Array, at: number): number {
  const first = bytes[at + 1] | 0x20;
  const second = bytes[at + 2] | 0x20;
  if (first === 0x73 || first === 0x74 || first === 0x6d || first === 0x64) return 2;
  if (((first === 0x72 || first === 0x76) && second === 0x65) || (first === 0x6c && second === 0x6c)) return 3;
  return bytes[at + 1] === 0xc5 && bytes[at + 2] === 0xbf ? 3 : 0;
}

function wordEnd(bytes: Uint8Array, start: number, startKind: number): number {
  let at = start;
  let kind = startKind;
  let afterCaseless = 0;
  while (kind & UPPER) {
    at += widthOf(bytes[at]);
    if (kind & LOWER) afterCaseless = at;
    kind = classAt(bytes, at);
  }
  if (kind & LOWER) at = runEnd(bytes, at, LOWER);
  else if (afterCaseless) at = afterCaseless;
  return bytes[at] === 0x27 ? at + contractionLength(bytes, at) : at;
}

function spaceEnd(bytes: Uint8Array, start: number): number {
  let at = start;
  let last = start;
  let afterNewline = 0;
  for (let kind = classAt(bytes, at); kind & (SPACE | NEWLINE); kind = classAt(bytes, at)) {
    last = at;
    at += widthOf(bytes[at]);
    if (kind === NEWLINE) afterNewline = at;
  }
  return afterNewline || (bytes[at] === 0xff || last === start ? at : last);
}

/** Where the piece that begins at `start` ends. The text must end in 0xFF, which UTF-8 never holds. */
export function pieceEnd(bytes: Uint8Array, start: number): number {
  const kind = classAt(bytes, start);
  let at = start + widthOf(bytes[start]);
  if (kind & LETTER) return wordEnd(bytes, start, kind);
  const next = classAt(bytes, at);
  if (kind === DIGIT) {
    if (next !== DIGIT) return at;
    at += widthOf(bytes[at]);
    return classAt(bytes, at) === DIGIT ? at + widthOf(bytes[at]) : at;
  }
  if (next & LETTER && kind !== NEWLINE) return wordEnd(bytes, at, next);
  if (kind !== SYMBOL && (next !== SYMBOL || bytes[start] !== 0x20)) return spaceEnd(bytes, start);
  at = runEnd(bytes, at, SYMBOL);
  while (bytes[at] === 0x0a || bytes[at] === 0x0d || bytes[at] === 0x2f) at++;
  return at;
}
