import { boundary, plural } from '../text/clip.ts';
import { gap, isRunCount } from '../text/markers.ts';
import { holdersOf } from './asked-for.ts';
import { rankLines } from './rank-lines.ts';
import type { Shape } from './shape.ts';
import { MOST_PLACES, PATIENCE } from './tuning.ts';

/** What a gap's marker costs, in characters. */
const GAP_COST = 24;

/** The start and end of a text that has no line short enough to show, and the places of `terms` between them. */
export function excerptCharacters(
  text: string,
  room: number,
  separator: string,
  terms: readonly string[] = [],
): string {
  if (text.length <= room + GAP_COST) return text;
  const lower = terms.length ? text.toLowerCase() : '';
  const places = terms
    .map((term) => lower.indexOf(term, room / 2))
    .filter((at) => at >= 0)
    .slice(0, MOST_PLACES);
  const half = (0.15 * room) / (places.length || 1);
  const middles = places.length ? places.sort((a, b) => a - b) : [text.length - half];
  let end = boundary(text, Math.floor(0.7 * room));
  const omitted = (next: number): string[] => (next > end ? [gap(`${plural(next - end, 'character')} omitted`)] : []);
  const pieces = [text.slice(0, end)];
  for (const middle of middles) {
    const [from, to] = [middle - half, middle + half].map((at) =>
      boundary(text, Math.min(text.length, Math.max(end, Math.ceil(at)))),
    );
    if (from > end) pieces.push(...omitted(from), '');
    pieces[pieces.length - 1] += text.slice(from, to);
    end = to;
  }
  return [...pieces, ...omitted(text.length)].join(separator);
}

/** The line of more than `length` characters that holds the most of the terms, if one holds any. */
function longLineWith(terms: readonly string[], lines: readonly string[], length: number): number | undefined {
  const counts = lines.map((line) =>
    line.length > length ? terms.filter((term) => line.toLowerCase().includes(term)).length : 0,
  );
  const most = counts.reduce((a, b) => Math.max(a, b), 0);
  return most ? counts.indexOf(most) : undefined;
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
  const clipped = left > room / 2 ? (longLineWith(terms, lines, left) ?? longest) : -1;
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
    if (i < lines.length) shown.push(i === clipped ? excerptCharacters(lines[i], left, separator, terms) : lines[i]);
  }
  return shown.join(separator);
}
