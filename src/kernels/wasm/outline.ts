import { emptyOutline, type Outliner } from '../outline.ts';
import { fullInstance } from './full.ts';

export const outlineInWasm: Outliner = (pages, check) => {
  const wasm = fullInstance();
  const outline = emptyOutline();
  const results = wasm.resultsAt / 4;
  let base = 0;
  wasm.exports.startOutline();
  for (const page of pages) {
    const count = wasm.exports.outlinePage(wasm.write(page), base);
    const { words } = wasm;
    const first = words[results] / 4;
    for (let at = first; at < first + 3 * count; at++) outline.marks.push(words[at]);
    outline.depth = words[results + 1];
    outline.values = words[results + 2];
    outline.objects = words[results + 3];
    outline.isWide = words[results + 4] === 1;
    check(outline);
    base += page.length;
  }
  return outline;
};
