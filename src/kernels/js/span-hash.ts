// The hash that `scan` gives lines, words and names: four 32-bit lanes, which WASM runs as one vector. A lane that
// only ever sees padding stays 0, so this twin can skip it.
import { mix } from './mix.ts';

/** Or-ed into ASCII bytes, this folds their case. */
export const FOLD_CASE = 0x20202020;

function step(lane: number, view: DataView, at: number, end: number, fold: number): number {
  let chunk = 0;
  if (at < end) {
    chunk = view.getInt32(at, true);
    chunk |= (~chunk >>> 2) & fold;
    if (end - at < 4) chunk &= (1 << (8 * (end - at))) - 1;
  }
  const product = Math.imul(lane + chunk, 0x9e3779b1);
  return product ^ (product >>> 15);
}

export function spanHash(view: DataView, start: number, end: number, fold: number): number {
  let a = 0;
  let b = 0;
  let c = 0;
  let d = 0;
  for (let at = start; at < end; at += 16) {
    a = step(a, view, at, end, fold);
    b = step(b, view, at + 4, end, fold);
    if (end - start <= 8) break;
    c = step(c, view, at + 8, end, fold);
    d = step(d, view, at + 12, end, fold);
  }
  const sum = Math.imul(a, 0x85ebca6b) + Math.imul(b, 0xc2b2ae35) + Math.imul(c, 0x27d4eb2f) + Math.imul(d, 0x165667b1);
  return mix((sum + end - start) | 0) >>> 2 || 1;
}
