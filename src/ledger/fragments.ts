// The stretches of a file that a read shows.
import { GUTTER } from '../excerpts/shape.ts';

/** Of a huge text only the start is opened. The rest is left to recall. */
export const MOST_OPENED = 200_000;
/** A line by which a tool says that it left something out. */
const OMISSION =
  /^\s*(…$|[[(<….].{0,120}(truncated|omitted|elided|more lines|Showing lines|lines? (above|below|total)|End of file))|…\d+ \w+ truncated…/i;

/** Lines that follow each other in the file. An edit needs them as one text, and a read as a list. */
export class Fragment {
  /** The number of the first line, or NaN if that is not known. */
  first: number;
  #text: string | undefined;
  #lines: readonly string[] | undefined;

  constructor(content: string | readonly string[], first = Number.NaN) {
    this.first = first;
    if (typeof content === 'string') this.#text = content;
    else this.#lines = content;
  }

  get text(): string {
    this.#text ??= this.lines.join('\n');
    return this.#text;
  }

  get lines(): readonly string[] {
    this.#lines ??= this.text.split('\n');
    return this.#lines;
  }
}

/** Some tools put a space after a line number's separator, and then every line has one. */
const isPadded = (text: string): boolean => /\n *\d+[:|│] /.test(`\n${text}`) && !/\n *\d+[:|│]\S/.test(`\n${text}`);

function numbered(lines: readonly string[], text: string): Fragment[] {
  const fragments: Fragment[] = [];
  const padding = Number(isPadded(text));
  let run: string[] = [];
  let next = Number.NaN;
  for (const line of lines) {
    const gutter = GUTTER.exec(line)?.[0];
    if (!gutter || (line.includes('truncated') && OMISSION.test(line))) continue;
    const number = Number.parseInt(gutter, 10);
    if (number !== next) {
      run = [];
      fragments.push(new Fragment(run, number));
    }
    run.push(line.slice(gutter.length + padding));
    next = number + 1;
  }
  return fragments;
}

/** The fragments that a read shows, without line numbers and without the tool's own remarks. */
export function fragmentsOf(shown: string, first: number): Fragment[] {
  const end =
    shown.length > MOST_OPENED
      ? Math.max(0, shown.lastIndexOf('\n', MOST_OPENED))
      : shown.length - Number(shown.endsWith('\n'));
  const whole = new Fragment(shown.slice(0, end), first);
  const { lines, text } = whole;
  const opening = lines.slice(0, 12);
  if (opening.filter((line) => GUTTER.test(line)).length >= 0.6 * opening.length) {
    const fragments = numbered(lines, text);
    // A column of data also begins with numbers, but those do not count up.
    if (fragments.length <= 1 + lines.length / 8) return fragments;
  }
  const fragments: Fragment[] = [];
  let start = 0;
  for (let at = 0; at <= lines.length; at++) {
    if (at < lines.length && !OMISSION.test(lines[at])) continue;
    if (at - start === lines.length) return [whole];
    if (at > start) fragments.push(new Fragment(lines.slice(start, at), start ? Number.NaN : first));
    start = at + 1;
  }
  return fragments;
}
