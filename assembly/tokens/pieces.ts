// The o200k_base pre-tokenizer, a character at a time, for any script. src/tokens/js/pieces.ts shows the pattern.
// The text must end in 0xFF, which UTF-8 never holds.
import { widthOf } from '../bits';
import { CLASS_BLOCKS, CLASS_INDEX } from '../layout';

const UPPER: u32 = 1;
const LOWER: u32 = 2;
const LETTER = UPPER | LOWER;
const SYMBOL: u32 = 4;
const DIGIT: u32 = 8;
const SPACE: u32 = 16;
const NEWLINE: u32 = 32;

@inline
export function codePointAt(at: usize): u32 {
  const lead = <u32>load<u8>(at);
  if (lead < 0x80) return lead;
  const second = <u32>load<u8>(at, 1) & 63;
  if (lead < 0xe0) return ((lead & 31) << 6) | second;
  const third = <u32>load<u8>(at, 2) & 63;
  if (lead < 0xf0) return ((lead & 15) << 12) | (second << 6) | third;
  return ((lead & 7) << 18) | (second << 12) | (third << 6) | (<u32>load<u8>(at, 3) & 63);
}

@inline
function classAt(at: usize): u32 {
  if (load<u8>(at) == 0xff) return 0;
  const point = codePointAt(at);
  return load<u8>((<u32>load<u8>(point >> 7, CLASS_INDEX) << 7) + (point & 127), CLASS_BLOCKS);
}

/** Branches rather than adds, so that the processor can run ahead through text in one script. */
@inline
export function after(at: usize): usize {
  const lead = <u32>load<u8>(at);
  if (lead - 0xe0 < 16) return at + 3;
  return at + widthOf(lead);
}

function runEnd(start: usize, kind: u32): usize {
  let at = start;
  while (classAt(at) & kind) at = after(at);
  return at;
}

/** The length of 's, 't, 'm, 'd, 're, 've or 'll at an apostrophe, in any case; U+017F is a case of s. */
export function contractionLength(at: usize): usize {
  const two = <u32>load<u16>(at, 1) | 0x2020;
  const first = two & 0xff;
  if (first == 0x73 || first == 0x74 || first == 0x6d || first == 0x64) return 2;
  return two == 0x6572 || two == 0x6576 || two == 0x6c6c || load<u16>(at, 1) == 0xbfc5 ? 3 : 0;
}

function wordEnd(start: usize, startKind: u32): usize {
  let at = start;
  let kind = startKind;
  let afterCaseless: usize = 0;
  while (kind & UPPER) {
    at = after(at);
    if (kind & LOWER) afterCaseless = at;
    kind = classAt(at);
  }
  if (kind & LOWER) at = runEnd(at, LOWER);
  else if (afterCaseless) at = afterCaseless;
  return load<u8>(at) == 0x27 ? at + contractionLength(at) : at;
}

function spaceEnd(start: usize): usize {
  let at = start;
  let last = start;
  let afterNewline: usize = 0;
  for (let kind = classAt(at); kind & (SPACE | NEWLINE); kind = classAt(at)) {
    last = at;
    at = after(at);
    if (kind == NEWLINE) afterNewline = at;
  }
  if (afterNewline) return afterNewline;
  return load<u8>(at) == 0xff || last == start ? at : last;
}

export function pieceEnd(start: usize): usize {
  const kind = classAt(start);
  if (kind & LETTER) return wordEnd(start, kind);
  let at = after(start);
  const next = classAt(at);
  if (kind == DIGIT) {
    if (next != DIGIT) return at;
    at = after(at);
    return classAt(at) == DIGIT ? after(at) : at;
  }
  if (next & LETTER && kind != NEWLINE) return wordEnd(at, next);
  if (kind != SYMBOL && (next != SYMBOL || load<u8>(start) != 0x20)) return spaceEnd(start);
  at = runEnd(at, SYMBOL);
  while (load<u8>(at) == 0x0a || load<u8>(at) == 0x0d || load<u8>(at) == 0x2f) at++;
  return at;
}
