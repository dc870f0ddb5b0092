// Finds runs of lines that a later text repeats, by the method of src/kernels/js/shared-runs.ts. Linear in the lines.
//
//   INPUT: | where each text starts, and the end | line hashes | keys | sums | places | table | runs |
//
// Lines are named by their address. A table slot is key, text, line; a run is the five numbers of a SharedRun.
import { mix } from './bits';
import { INPUT, reserve, RESULTS } from './layout';

function keyWindows(start: usize, end: usize, minLines: u32, keys: usize, sums: usize, places: usize): void {
  let filled: u32 = 0;
  let sum: u32 = 0;
  let previous = start;
  for (let line = start; line < end; line += 4) {
    store<u32>(keys + line - start, 0);
    const hash = load<u32>(line);
    if (!hash) continue;
    if (filled) sum += mix(load<u32>(previous) * 0x9e3779b1 + <u32>((line - previous) >> 2) * 0x27d4eb2f + hash);
    store<u32>(sums + 4 * filled, sum);
    store<u32>(places + 4 * filled, line);
    previous = line;
    if (++filled < minLines) continue;
    const back = 4 * (filled - minLines);
    const first = load<u32>(places + back);
    store<u32>(keys + first - start, max<u32>(1, mix(sum - load<u32>(sums + back) + load<u32>(first))));
  }
}

@inline
function startOf(text: u32): usize {
  return load<u32>(INPUT + 4 * text);
}

/** Returns the number of runs, last text first, and leaves their address in RESULTS. */
export function sharedRuns(texts: u32, longest: u32, minLines: u32): u32 {
  const keys = startOf(texts);
  const total = <u32>(keys - startOf(0)) >> 2;
  const mask = u32.MAX_VALUE >> clz(total + (total >> 1) + 1);
  const sums = keys + 4 * longest;
  const places = sums + 4 * longest;
  const table = places + 4 * longest;
  const runs = table + 12 * (mask + 1);
  reserve(runs + 20 * (total / minLines));
  memory.fill(table, 0, runs - table);

  let out = runs;
  for (let text = texts; text--; ) {
    const start = startOf(text);
    const end = startOf(text + 1);
    keyWindows(start, end, minLines, keys, sums, places);
    let free = start;
    for (let line = start; line < end; line += 4) {
      const key = load<u32>(keys + line - start);
      if (!key) continue;
      let index = key & mask;
      while (load<u32>(table + 12 * index) && load<u32>(table + 12 * index) != key) index = (index + 1) & mask;
      const slot = table + 12 * index;
      if (!load<u32>(slot)) {
        store<u32>(slot, key);
        store<u32>(slot, text, 4);
        store<u32>(slot, line, 8);
        continue;
      }
      const laterText = load<u32>(slot, 4);
      if (laterText == text || line < free) continue;
      const later = <usize>load<u32>(slot, 8);
      const most = min(end - line, startOf(laterText + 1) - later);
      let size: usize = 0;
      let filled: u32 = 0;
      for (; size < most && load<u32>(line + size) == load<u32>(later + size); size += 4) {
        filled += <u32>(load<u32>(line + size) != 0);
      }
      if (filled < minLines) continue;
      store<u32>(out, text);
      store<u32>(out, (line - start) >> 2, 4);
      store<u32>(out, size >> 2, 8);
      store<u32>(out, laterText, 12);
      store<u32>(out, (later - startOf(laterText)) >> 2, 16);
      out += 20;
      free = line + size;
    }
  }
  store<u32>(RESULTS, runs);
  return <u32>(out - runs) / 20;
}
