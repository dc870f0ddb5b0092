import { boundary, plural } from '../text/clip.ts';
import { gap, isRunCount } from '../text/markers.ts';
import { holdersOf } from './asked-for.ts';
import { rankLines } from './rank-lines.ts';
import type { Shape } from './shape.ts';

/** What a gap's marker costs, in characters. */
const GAP_COST = 24;
/** How many lines in a row may be too long before the excerpt counts as full. */
const PATIENCE = 12;

/** The start and end of a text that has no line short enough to show. If `term` lies between, its place is the end. */
export function excerptCharacters(text: string, room: number, separator: string, term?: string): string {
  if (text.length <= room + GAP_COST) return text;
  const head = boundary(text, Math.floor(room * 0.7));
  const length = Math.floor(room * 0.3);
  const around = term ? text.toLowerCase().indexOf(term) - (length >> 1) : 0;
  const isBetween = around > head && around + length < text.length;
  const tail = boundary(text, isBetween ? around : text.length - length);
  const end = isBetween ? boundary(text, tail + length) : text.length;
  const omitted = (count: number): string[] => (count ? [gap(`${plural(count, 'character')} omitted`)] : []);
  return [text.slice(0, head), ...omitted(tail - head), text.slice(tail, end), ...omitted(text.length - end)].join(
    separator,
  );
}

/** Whole lines, exactly as they were and in their order, within about `room` characters. Each gap is marked. */
export function excerptLines(
  lines: readonly string[],
  shape: Shape,
  room: number,
  separator = '\n',
  terms: readonly string[] = [],
): string {
  const kept = new Uint8Array(lines.length);
  let left = room;
  let misses = 0;
  let longest = -1;
  for (const i of rankLines(lines, shape, holdersOf(lines, terms, room / 2))) {
    if (kept[i] !== 0 || (kept[i - 1] === 0 && isRunCount(lines[i]))) continue;
    const cost = lines[i].length + 1 + (kept[i - 1] === 1 || kept[i + 1] === 1 ? 0 : GAP_COST);
    if (cost <= left) {
      kept[i] = 1;
      left -= cost;
      misses = 0;
    } else {
      if (longest < 0) longest = i;
      if (++misses > PATIENCE) break;
    }
  }

  // Most of the room is unused when the content is one huge line, so that line is shown in part.
  const clipped = left > room / 2 ? longest : -1;
  const shown: string[] = [];
  let skipped = 0;
  for (let i = 0; i <= lines.length; i++) {
    if (i < lines.length && !kept[i] && i !== clipped) {
      skipped++;
      continue;
    }
    if (skipped === 1 && lines[i - 1].length < GAP_COST) shown.push(lines[i - 1]);
    else if (skipped) shown.push(gap(`${plural(skipped, 'line')} omitted`));
    skipped = 0;
    if (i < lines.length) shown.push(i === clipped ? excerptCharacters(lines[i], left, separator, terms[0]) : lines[i]);
  }
  return shown.join(separator);
}
