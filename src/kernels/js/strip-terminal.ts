// Removes what a terminal would not show: escape sequences, and text that later text on the same line overwrote.
// A line with a malformed sequence stays as it is. We cannot tell what it showed, and removing the sequences around
// the broken one could assemble a new one.

const ESC = 0x1b;
const CR = 0x0d;
const BOM = 0xfeff;

export interface Stripped {
  text: string;
  escapes: number;
  overwritten: number;
}

/** The end of the escape sequence at `start`, or -1 if it is malformed or runs past `end`. */
function escapeEnd(text: string, start: number, end: number): number {
  let at = start + 2;
  if (at > end) return -1;
  const kind = text.charCodeAt(start + 1);
  if (kind === 0x5b) {
    while (at < end && text.charCodeAt(at) >= 0x20 && text.charCodeAt(at) < 0x40) at++;
    return at < end && text.charCodeAt(at) >= 0x40 && text.charCodeAt(at) < 0x7f ? at + 1 : -1;
  }
  if (kind === 0x5d) {
    while (at < end && text.charCodeAt(at) >= 0x20) at++;
    if (at < end && text.charCodeAt(at) === 0x07) return at + 1;
    return at + 1 < end && text.charCodeAt(at) === ESC && text.charCodeAt(at + 1) === 0x5c ? at + 2 : -1;
  }
  // Character sets, such as the ESC ( B of `tput sgr0`.
  if (kind === 0x28 || kind === 0x29) {
    return at < end && text.charCodeAt(at) >= 0x30 && text.charCodeAt(at) < 0x7f ? at + 1 : -1;
  }
  return '78=>Mc'.includes(text[start + 1]) ? at : -1;
}

/** ESC [ K, ESC [ 0 K and ESC [ 2 K leave nothing of what the line held before. */
function erasesLine(text: string, start: number, end: number): boolean {
  if (text.charCodeAt(end - 1) !== 0x4b || text.charCodeAt(start + 1) !== 0x5b) return false;
  return end - start === 3 || (end - start === 4 && (text.charCodeAt(start + 2) | 2) === 0x32);
}

/** Roughly: CJK takes two columns, and so does a surrogate pair. */
function columns(unit: number): number {
  if (unit < 0x3000 || (unit & 0xf800) === 0xd800 || unit === 0xfffd) return 1;
  return unit === BOM ? 0 : 2;
}

/** The line without what was hidden. Each carriage return starts a draft, which hides the earlier ones that it covers. */
function stripLine(text: string, start: number, end: number, counts: Stripped): string {
  // Drafts that still show, each wider than the next.
  const drafts: string[] = [];
  const widths: number[] = [];
  let escapes = 0;
  let overwritten = 0;
  for (let at = start; at <= end; at++) {
    let draft = '';
    let from = at;
    let width = 0;
    let padding = 0;
    let erases = false;
    while (at < end) {
      const unit = text.charCodeAt(at);
      if (unit === CR) break;
      if (unit === ESC) {
        const after = escapeEnd(text, at, end);
        if (after < 0) return text.slice(start, end);
        erases ||= erasesLine(text, at, after);
        draft += text.slice(from, at);
        escapes++;
        from = at = after;
      } else {
        width += columns(unit);
        padding = unit === 0x20 ? padding + 1 : 0;
        at++;
      }
    }
    while (widths.length > 0 && (erases || widths[widths.length - 1] <= width)) {
      drafts.pop();
      if (widths.pop()) overwritten++;
    }
    drafts.push(draft + text.slice(from, at));
    widths.push(width - padding);
  }
  counts.escapes += escapes;
  counts.overwritten += overwritten;
  return drafts.length === 1 ? drafts[0] : drafts.join('\r');
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: ESC is what this looks for
const NOISE = /\x1b|\r(?!\n)/g;

export function stripTerminal(text: string): Stripped {
  const result = { text, escapes: 0, overwritten: 0 };
  if (!text.includes('\x1b') && !text.includes('\r')) return result;
  let output = '';
  let copied = 0;
  for (NOISE.lastIndex = 0; NOISE.test(text); NOISE.lastIndex = copied) {
    let start = text.lastIndexOf('\n', NOISE.lastIndex - 1) + 1;
    if (start === 0 && text.charCodeAt(0) === BOM) start = 1;
    let end = text.indexOf('\n', NOISE.lastIndex);
    if (end < 0) end = text.length;
    else if (text.charCodeAt(end - 1) === CR) end--;
    output += text.slice(copied, start) + stripLine(text, start, end, result);
    copied = end;
  }
  output += text.slice(copied);
  if (output.length < text.length) result.text = output;
  return result;
}
