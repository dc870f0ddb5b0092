// What is known of a file's text. Reads, writes and edits are replayed in order, so that the ledger can quote
// the code in one piece, and never a line that one of them has replaced.
import type { Replacement } from '../history/describe-call.ts';
import type { Visit } from '../history/files.ts';
import { Fragment, fragmentsOf, MOST_OPENED } from './fragments.ts';
import { TELLING_LINE } from './tuning.ts';

/** Old fragments are forgotten beyond this many, which keeps the work for each edit bounded. */
const MOST_FRAGMENTS = 60;
/** Replacing everywhere can double a text each time. A fragment that would gain more characters is forgotten. */
const MOST_REPLACED = 100_000;

/** For each telling line, where it stands, or -1 if it stands in several places. */
function placesOf(lines: readonly string[]): Map<string, number> {
  const places = new Map<string, number>();
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at];
    if (line.length >= TELLING_LINE) places.set(line, places.has(line) ? -1 : at);
  }
  return places;
}

/** A range of old lines, which may reach past either end. One that rests on a single shared line is not sure. */
type Overlap = [from: number, to: number, isSure: boolean];

/** The lines of `old` whose place `fresh` takes. Without numbers to go by, it asks for the places of the fresh lines. */
function overlapOf(old: Fragment, fresh: Fragment, placesOfFresh: () => Map<string, number>): Overlap | undefined {
  const { lines } = old;
  const { length } = fresh.lines;
  const offset = fresh.first - old.first;
  if (!Number.isNaN(offset))
    return offset > lines.length || offset + length < 0 ? undefined : [offset, offset + length, true];
  const places = placesOfFresh();
  let best: { from: number; to: number; last: number; count: number } | undefined;
  let run: typeof best;
  for (let at = 0; at < lines.length; at++) {
    const place = lines[at].length < TELLING_LINE ? -1 : (places.get(lines[at]) ?? -1);
    if (place < 0) continue;
    // Shared lines belong together if they come in the same order and at about the same distances.
    const goesOn = run && place > run.last && Math.abs(at - place + length - run.to) <= 40;
    if (!run || !goesOn) run = { from: at - place, to: 0, last: 0, count: 0 };
    run.to = at - place + length;
    run.last = place;
    run.count++;
    if (!best || run.count > best.count) best = run;
  }
  if (!best) return undefined;
  const covered = lines.slice(Math.max(0, best.from), best.to).filter((line) => line.length >= TELLING_LINE);
  return best.count >= Math.max(Math.min(2, places.size, covered.length), covered.length / 3)
    ? [best.from, best.to, best.count > 1]
    : undefined;
}

/** Whether two fragments agree on the few lines next to a seam, so that they are sure to follow each other there. */
const agrees = (a: readonly string[], b: readonly string[]): boolean => a.every((line, i) => line === b[i]);

function countBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export class FileContent {
  fragments: Fragment[] = [];

  /** Takes lines as the file now has them. They replace what was known of that place. */
  observe(seen: Fragment): void {
    let places: Map<string, number> | undefined;
    const placesOfSeen = (): Map<string, number> => {
      places ??= placesOf(seen.lines);
      return places;
    };
    const others: Fragment[] = [];
    let before: Fragment | undefined;
    let after: Fragment | undefined;
    let at = -1;
    for (const old of this.fragments) {
      const overlap = overlapOf(old, seen, placesOfSeen);
      if (!overlap) {
        others.push(old);
        continue;
      }
      const [from, to, isSure] = overlap;
      const seam = Math.min(2, seen.lines.length);
      const head = new Fragment(old.lines.slice(0, Math.max(0, from)), old.first);
      const tail = new Fragment(old.lines.slice(to), old.first + to);
      if (from > 0 && isSure && !before && agrees(old.lines.slice(from, from + seam), seen.lines)) before = head;
      else if (from > 0) others.push(head);
      if (at < 0) at = others.length;
      if (!tail.lines.length) continue;
      const ending = old.lines.slice(Math.max(0, to - seam), to).reverse();
      if (isSure && !after && agrees(ending, seen.lines.slice(-seam).reverse())) after = tail;
      else others.push(tail);
    }
    const head = before?.lines ?? [];
    const merged =
      before || after ? new Fragment(head.concat(seen.lines, after?.lines ?? []), seen.first - head.length) : seen;
    this.fragments = others.toSpliced(at < 0 ? others.length : at, 0, merged).slice(-MOST_FRAGMENTS);
  }

  #substitute({ before, after, everywhere }: Replacement): boolean {
    let isFound = false;
    const edited = (fragment: Fragment): Fragment | undefined => {
      const at = isFound && !everywhere ? -1 : fragment.text.indexOf(before);
      if (at < 0) return fragment;
      isFound = true;
      const { text, first } = fragment;
      if (!everywhere) return new Fragment(text.slice(0, at) + after + text.slice(at + before.length), first);
      const between = text.split(before);
      return between.length * after.length > MOST_REPLACED ? undefined : new Fragment(between.join(after), first);
    };
    this.fragments = this.fragments.map(edited).filter((fragment) => fragment !== undefined);
    return isFound;
  }

  replace(replacement: Replacement): void {
    const { before, after } = replacement;
    if (!before) this.observe(new Fragment(after));
    else if (!this.#substitute(replacement)) {
      // The edit shows what the file had there, which is more than was known, or differs from it.
      this.observe(new Fragment(before));
      this.#substitute(replacement);
    }
    if (countBreaks(before) === countBreaks(after)) return;
    // Lines have moved, and only the start of the file is still sure of its number.
    for (const fragment of this.fragments) if (fragment.first !== 1) fragment.first = Number.NaN;
  }
}

/** What is known of a file after some visits to it. */
export function contentAfter(visits: readonly Visit[]): Fragment[] {
  const content = new FileContent();
  for (const { access, step } of visits) {
    const { verdict, text } = step.ending;
    if (verdict === 'refused') continue;
    if (access.kind === 'edit') for (const replacement of access.replacements) content.replace(replacement);
    else if (access.kind === 'write' && access.content && access.content.length <= MOST_OPENED)
      content.observe(new Fragment(access.content.trimEnd(), 1));
    else if (access.kind === 'read' && verdict === 'done')
      for (const fragment of fragmentsOf(text, access.firstLine ?? 1)) content.observe(fragment);
  }
  return content.fragments;
}
