// Removes escape sequences and overwritten drafts, by the rules of src/kernels/js/strip-terminal.ts. Clean stretches
// are skipped 32 bytes at a time, so a text without noise is read once and never copied.
import { equalTo, find } from './bits';

const ESC: u32 = 0x1b;
const CR: u32 = 0x0d;
const LF: u32 = 0x0a;

export let escapes: u32 = 0;
export let overwritten: u32 = 0;

@inline
function byteAt(at: usize): u32 {
  return load<u8>(at);
}

@inline
function isBom(at: usize): bool {
  return (load<u32>(at) & 0xffffff) == 0xbfbbef;
}

/** The end of the escape sequence at `start`, or 0 if it is malformed or runs past `end`. */
function escapeEnd(start: usize, end: usize): usize {
  let at = start + 2;
  if (at > end) return 0;
  const kind = byteAt(start + 1);
  if (kind == 0x5b) {
    while (at < end && byteAt(at) - 0x20 < 0x20) at++;
    return at < end && byteAt(at) - 0x40 < 0x3f ? at + 1 : 0;
  }
  if (kind == 0x5d) {
    while (at < end && byteAt(at) >= 0x20) at++;
    if (at < end && byteAt(at) == 0x07) return at + 1;
    return at + 1 < end && load<u16>(at) == 0x5c1b ? at + 2 : 0;
  }
  if (kind == 0x28 || kind == 0x29) return at < end && byteAt(at) - 0x30 < 0x4f ? at + 1 : 0;
  return kind == 0x37 || kind == 0x38 || kind == 0x3d || kind == 0x3e || kind == 0x4d || kind == 0x63 ? at : 0;
}

@inline
function erasesLine(start: usize, end: usize): bool {
  if (byteAt(end - 1) != 0x4b || byteAt(start + 1) != 0x5b) return false;
  return end - start == 3 || (end - start == 4 && (byteAt(start + 2) | 2) == 0x32);
}

function columns(start: usize, end: usize): u32 {
  let width: u32 = 0;
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    if (byte < 0xe3) width += <u32>((byte & 0xc0) != 0x80);
    else if (!isBom(at)) width += (load<u32>(at) & 0xffffff) == 0xbdbfef ? 1 : 2;
  }
  return width;
}

/** Writes the line to `output` and returns where it ends there. `stack` holds the start and width of each draft. */
function stripLine(start: usize, end: usize, output: usize, stack: usize): usize {
  let out = output;
  let top = stack;
  let lineEscapes: u32 = 0;
  let lineOverwritten: u32 = 0;
  for (let at = start; at <= end; at++) {
    let draft = out;
    let erases = false;
    while (at < end) {
      const bytes = v128.load(at);
      const stops = i8x16.bitmask(v128.or(equalTo(bytes, <i8>ESC), equalTo(bytes, <i8>CR)));
      const plain = min(<usize>ctz(stops | 0x10000), end - at);
      v128.store(out, bytes);
      out += plain;
      at += plain;
      if (plain == 16 || at == end) continue;
      if (byteAt(at) == CR) break;
      const after = escapeEnd(at, end);
      if (!after) {
        memory.copy(output, start, end - start);
        return output + end - start;
      }
      if (erasesLine(at, after)) erases = true;
      lineEscapes++;
      at = after;
    }
    // The usual line has one draft, and needs no measuring.
    if (at == end && top == stack) break;
    const size = out - draft;
    const width = columns(draft, out);
    let padding: usize = 0;
    while (padding < size && byteAt(out - padding - 1) == 0x20) padding++;
    while (top > stack && (erases || load<u32>(top - 4) <= width)) {
      top -= 8;
      draft = load<u32>(top);
      if (load<u32>(top, 4)) lineOverwritten++;
    }
    memory.copy(draft, out - size, size);
    out = draft + size;
    store<u32>(top, draft);
    store<u32>(top, width - <u32>padding, 4);
    top += 8;
    if (at < end) store<u8>(out++, CR);
  }
  escapes += lineEscapes;
  overwritten += lineOverwritten;
  return out;
}

@inline
function noiseAt(at: usize): i32 {
  const bytes = v128.load(at);
  const bareReturn = v128.andnot(equalTo(bytes, <i8>CR), equalTo(v128.load(at, 1), <i8>LF));
  return i8x16.bitmask(v128.or(equalTo(bytes, <i8>ESC), bareReturn));
}

/** The first escape or bare carriage return, or `end`. The byte at `end` must not be a line feed. */
export function findNoise(start: usize, end: usize): usize {
  for (let at = start; at < end; at += 32) {
    const hits = noiseAt(at) | (noiseAt(at + 16) << 16);
    if (hits) return min(at + <usize>ctz(hits), end);
  }
  return end;
}

export function resetCounts(): void {
  escapes = overwritten = 0;
}

/** Writes the text to `output` and returns where it ends there. */
export function stripTerminal(text: usize, end: usize, output: usize, stack: usize): usize {
  let out = output;
  let copied = text;
  for (let noise = findNoise(text, end); noise < end; noise = findNoise(copied, end)) {
    let start = noise;
    while (start > text && byteAt(start - 1) != LF) start--;
    if (start == text && isBom(text)) start += 3;
    let lineEnd = find(noise, end, <i8>LF);
    if (lineEnd < end && byteAt(lineEnd - 1) == CR) lineEnd--;
    if (start - copied <= 16) v128.store(out, v128.load(copied));
    else memory.copy(out, copied, start - copied);
    out = stripLine(start, lineEnd, out + start - copied, stack);
    copied = lineEnd;
  }
  memory.copy(out, copied, end - copied);
  return out + end - copied;
}
