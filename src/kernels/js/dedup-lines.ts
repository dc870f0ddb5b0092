import type { Deduped, DedupOptions } from '../kernels.ts';
import { stripTerminal } from './strip-terminal.ts';

const MARKER = '[previous line repeated ';

/** Lines are compared with their ends, so a fold never mixes LF and CRLF. Only the text's last line may lack one. */
function foldRepeats(text: string): { text: string; folded: number } {
  let output = '';
  let copied = 0;
  let folded = 0;
  let start = 0;
  let next = text.indexOf('\n') + 1;
  while (next > 0) {
    const size = next - start;
    const after = text.indexOf('\n', next) + 1;
    // Nearly every line differs from the next in length or at its end, which costs no substring to see.
    if (after - next !== size || size < 2 || text.charCodeAt(next - 2) !== text.charCodeAt(after - 2)) {
      start = next;
      next = after;
      continue;
    }
    const line = text.slice(start, next);
    const ending = line.endsWith('\r\n') ? 2 : 1;
    let repeats = 0;
    let end = next;
    for (; text.slice(end, end + size) === line; end += size) repeats++;
    let replacedEnd = end - ending;
    if (text.length - end === size - ending && text.endsWith(line.slice(0, -ending))) {
      repeats++;
      replacedEnd = end = text.length;
    }
    // Markers are never folded, and no second one is put before one, so a count always refers to a real line.
    if (repeats >= 2 && /[^ \t\r\n]/.test(line) && !line.startsWith(MARKER) && !text.startsWith(MARKER, end)) {
      const marker = `${MARKER}${repeats} more times]`;
      if (marker.length < replacedEnd - next) {
        output += text.slice(copied, next) + marker;
        copied = replacedEnd;
        folded += repeats;
      }
    }
    start = end;
    next = repeats === 0 ? after : text.indexOf('\n', end) + 1;
  }
  return { text: folded ? output + text.slice(copied) : text, folded };
}

export function dedupLines(input: string, { strip = true, fold = true }: DedupOptions = {}): Deduped {
  const {
    text: shown,
    escapes,
    overwritten,
  } = strip ? stripTerminal(input) : { text: input, escapes: 0, overwritten: 0 };
  const { text, folded } = fold ? foldRepeats(shown) : { text: shown, folded: 0 };
  return { text, escapes, overwritten, folded };
}
