// What is known of a file's current text. Reads, writes and edits are replayed in order, so that the ledger can quote
// the code as it now stands, in one piece, and never a line that has since been replaced.
import { GUTTER } from '../excerpts/shape.ts';
import type { Replacement } from '../history/describe-call.ts';

/** Lines that follow each other in the file. `first` is the number of the first, or NaN if that is not known. */
export interface Fragment {
  readonly lines: readonly string[];
  readonly first: number;
}

/** Shorter lines, such as `return nil`, stand in many places and say nothing of where a fragment belongs. */
const TELLING_LINE = 14;
/** Old fragments are forgotten beyond this many, which keeps the work for each edit bounded. */
const MOST_FRAGMENTS = 60;
/** Replacing everywhere can double a text each time. A fragment that would gain more characters is forgotten. */
const MOST_REPLACED = 100_000;
/** A line by which a tool says that it left something out. */
const OMISSION =
  /^\s*(…$|[[(<….].{0,120}(truncated|omitted|elided|more lines|Showing lines|lines? (above|below|total)|End of file))|…\d+ \w+ truncated…/i;

function numbered(lines: readonly string[]): Fragment[] {
  const fragments: { lines: string[]; first: number }[] = [];
  // Some tools put a space after the separator, and then every line has one.
  const padding =
    lines.every((line) => !/^ *\d+[:|│]\S/.test(line)) && lines.some((line) => /^ *\d+[:|│] /.test(line)) ? 1 : 0;
  for (const line of lines) {
    const gutter = GUTTER.exec(line)?.[0];
    if (!gutter || (line.includes('truncated') && OMISSION.test(line))) continue;
    const number = Number.parseInt(gutter, 10);
    const last = fragments.at(-1);
    const text = line.slice(gutter.length + padding);
    if (last && last.first + last.lines.length === number) last.lines.push(text);
    else fragments.push({ lines: [text], first: number });
  }
  return fragments;
}

/** The fragments that a read shows, without line numbers and without the tool's own remarks. */
export function fragmentsOf(text: string, first: number): Fragment[] {
  const lines = text.replace(/\n$/, '').split('\n');
  const opening = lines.slice(0, 12);
  if (opening.filter((line) => GUTTER.test(line)).length >= 0.6 * opening.length) {
    const fragments = numbered(lines);
    // A column of data also begins with numbers, but those do not count up.
    if (fragments.length <= 1 + lines.length / 8) return fragments;
  }
  const fragments = [{ lines: [] as string[], first }];
  for (const line of lines) {
    if (OMISSION.test(line)) fragments.push({ lines: [], first: Number.NaN });
    else fragments[fragments.length - 1].lines.push(line);
  }
  return fragments.filter((fragment) => fragment.lines.length);
}

/** For each telling line, where it stands, or -1 if it stands in several places. */
function placesOf(lines: readonly string[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [at, line] of lines.entries()) {
    if (line.length >= TELLING_LINE) places.set(line, places.has(line) ? -1 : at);
  }
  return places;
}

/** A range of old lines, which may reach past either end. One that rests on a single shared line is not sure. */
type Overlap = [from: number, to: number, isSure: boolean];

/** The lines of `old` whose place `fresh` takes. */
function overlapOf(old: Fragment, fresh: Fragment, places: Map<string, number>): Overlap | undefined {
  const offset = fresh.first - old.first;
  if (!Number.isNaN(offset)) {
    return offset > old.lines.length || offset + fresh.lines.length < 0
      ? undefined
      : [offset, offset + fresh.lines.length, true];
  }
  let best: { from: number; to: number; last: number; count: number } | undefined;
  let run: typeof best;
  for (let at = 0; at < old.lines.length; at++) {
    const place = old.lines[at].length < TELLING_LINE ? -1 : (places.get(old.lines[at]) ?? -1);
    if (place < 0) continue;
    // Shared lines belong together if they come in the same order and at about the same distances.
    const goesOn = run && place > run.last && Math.abs(at - place + fresh.lines.length - run.to) <= 40;
    if (!run || !goesOn) run = { from: at - place, to: 0, last: 0, count: 0 };
    Object.assign(run, { to: at - place + fresh.lines.length, last: place, count: run.count + 1 });
    if (!best || run.count > best.count) best = run;
  }
  if (!best) return undefined;
  const covered = old.lines.slice(Math.max(0, best.from), best.to).filter((line) => line.length >= TELLING_LINE);
  return best.count >= Math.max(Math.min(2, places.size, covered.length), covered.length / 3)
    ? [best.from, best.to, best.count > 1]
    : undefined;
}

/** Whether two fragments agree on the few lines next to a seam, so that they are sure to follow each other there. */
const agrees = (a: readonly string[], b: readonly string[]): boolean => a.every((line, i) => line === b[i]);

export class FileContent {
  fragments: Fragment[] = [];

  /** Takes lines as the file now has them. They replace what was known of that place. */
  observe(seen: Fragment): void {
    const places = placesOf(seen.lines);
    const others: Fragment[] = [];
    const seam = Math.min(2, seen.lines.length);
    let before: Fragment | undefined;
    let after: Fragment | undefined;
    let at = -1;
    for (const old of this.fragments) {
      const [from, to, isSure] = overlapOf(old, seen, places) ?? [];
      if (from === undefined || to === undefined) {
        others.push(old);
        continue;
      }
      const head = { lines: old.lines.slice(0, Math.max(0, from)), first: old.first };
      const tail = { lines: old.lines.slice(to), first: old.first + to };
      if (from > 0 && isSure && !before && agrees(old.lines.slice(from, from + seam), seen.lines)) before = head;
      else if (from > 0) others.push(head);
      if (at < 0) at = others.length;
      if (!tail.lines.length) continue;
      const ending = old.lines.slice(Math.max(0, to - seam), to).reverse();
      if (isSure && !after && agrees(ending, seen.lines.slice(-seam).reverse())) after = tail;
      else others.push(tail);
    }
    const lines = [...(before?.lines ?? []), ...seen.lines, ...(after?.lines ?? [])];
    const merged = { lines, first: seen.first - (before?.lines.length ?? 0) };
    this.fragments = others.toSpliced(at < 0 ? others.length : at, 0, merged).slice(-MOST_FRAGMENTS);
  }

  #substitute({ before, after, everywhere }: Replacement): boolean {
    let isFound = false;
    const longestLine = before.split('\n').reduce((longest, line) => (line.length > longest.length ? line : longest));
    this.fragments = this.fragments.flatMap((fragment) => {
      if ((isFound && !everywhere) || !fragment.lines.some((line) => line.includes(longestLine))) return fragment;
      const text = fragment.lines.join('\n');
      if (!text.includes(before)) return fragment;
      isFound = true;
      const between = everywhere ? text.split(before) : [];
      if (between.length * after.length > MOST_REPLACED) return [];
      const edited = everywhere ? between.join(after) : text.replace(before, () => after);
      return { lines: edited.split('\n'), first: fragment.first };
    });
    return isFound;
  }

  replace(replacement: Replacement): void {
    const { before, after } = replacement;
    const unplaced = (text: string): Fragment => ({ lines: text.split('\n'), first: Number.NaN });
    if (!before) this.observe(unplaced(after));
    else if (!this.#substitute(replacement)) {
      // The edit shows what the file had there, which is more than was known, or differs from it.
      this.observe(unplaced(before));
      this.#substitute(replacement);
    }
    if (before.split('\n').length === after.split('\n').length) return;
    this.fragments = this.fragments.map(({ lines }) => ({ lines, first: Number.NaN }));
  }
}
