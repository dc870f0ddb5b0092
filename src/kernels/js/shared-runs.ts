// Walks the texts from last to first, with a table from each window of `minLines` non-blank lines to the latest text
// that has it. A match is extended and then skipped, so the cost is linear in the lines however alike the texts are.
import type { SharedRun } from '../kernels.ts';
import { mix } from './mix.ts';

/** Sets `keys[line]` for each line that starts a window, and 0 for the rest. The sum rolls, so any size costs the same. */
function keyWindows(lines: Int32Array, minLines: number, keys: Int32Array, sums: Int32Array, places: Int32Array): void {
  let filled = 0;
  let sum = 0;
  for (let line = 0; line < lines.length; line++) {
    keys[line] = 0;
    if (lines[line] === 0) continue;
    if (filled > 0) {
      const previous = places[filled - 1];
      const pair = Math.imul(lines[previous], 0x9e3779b1) + Math.imul(line - previous, 0x27d4eb2f) + lines[line];
      sum = (sum + mix(pair | 0)) | 0;
    }
    sums[filled] = sum;
    places[filled++] = line;
    if (filled >= minLines) {
      const first = places[filled - minLines];
      keys[first] = mix((sum - sums[filled - minLines] + lines[first]) | 0) || 1;
    }
  }
}

export function sharedRuns(texts: readonly Int32Array[], minLines: number): SharedRun[] {
  let total = 0;
  let longest = 0;
  for (const lines of texts) {
    total += lines.length;
    longest = Math.max(longest, lines.length);
  }
  const mask = -1 >>> Math.clz32(total + (total >> 1) + 1);
  // Three values a slot: key, text, line.
  const table = new Int32Array(3 * (mask + 1));
  const keys = new Int32Array(longest);
  const sums = new Int32Array(longest);
  const places = new Int32Array(longest);
  const slotOf = (key: number): number => {
    let slot = key & mask;
    while (table[3 * slot] !== 0 && table[3 * slot] !== key) slot = (slot + 1) & mask;
    return 3 * slot;
  };

  const runs: SharedRun[] = [];
  for (let text = texts.length - 1; text >= 0; text--) {
    const lines = texts[text];
    keyWindows(lines, minLines, keys, sums, places);
    let free = 0;
    for (let line = 0; line < lines.length; line++) {
      if (keys[line] === 0) continue;
      const slot = slotOf(keys[line]);
      if (table[slot] === 0) {
        table[slot] = keys[line];
        table[slot + 1] = text;
        table[slot + 2] = line;
      }
      const laterText = table[slot + 1];
      if (laterText === text || line < free) continue;
      const later = texts[laterText];
      const laterLine = table[slot + 2];
      const most = Math.min(lines.length - line, later.length - laterLine);
      let length = 0;
      let filled = 0;
      for (; length < most && lines[line + length] === later[laterLine + length]; length++) {
        if (lines[line + length] !== 0) filled++;
      }
      if (filled < minLines) continue;
      runs.push({ text, line, length, laterText, laterLine });
      free = line + length;
    }
  }
  return runs.sort((a, b) => a.text - b.text);
}
