import { stringEnd } from '../json/scan.ts';
import { stringifyJson } from '../json/stringify.ts';

/**
 * A value made from what `readInput` returned, as one line of JSON. Large integers, key order and escapes stay as the
 * file had them. Its layout does not, so the result is the same however the file was indented or its lines ended.
 */
export function writeJsonLine(value: unknown): string {
  const text = stringifyJson(value);
  const quoteOrSpace = /"|[ \t\r\n]+/g;
  const pieces: string[] = [];
  let from = 0;
  for (let match = quoteOrSpace.exec(text); match; match = quoteOrSpace.exec(text)) {
    if (match[0] === '"') {
      quoteOrSpace.lastIndex = stringEnd(text, match.index);
    } else {
      pieces.push(text.slice(from, match.index));
      from = quoteOrSpace.lastIndex;
    }
  }
  return pieces.join('') + text.slice(from);
}
