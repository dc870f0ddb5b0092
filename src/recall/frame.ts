// A piece of a long message means what the rest of the message makes of it: "Is this mail a scam?" turns an order into
// a specimen. People and hosts put such words, like the sender and the date, at the ends of a message and of a line.
import { boundary } from '../text/clip.ts';
import { eachSentence } from '../text/sentences.ts';
import { lengthsFor } from './tuning.ts';

export type Range = [start: number, end: number];

export const GAP = '[…]';
/** A gap of up to this many characters is filled, since its mark would save little. */
const SHORTEST_GAP = 24;
/** The end of a sentence that leads into what follows it, a line that opens a tag, and a fence. */
const LEAD_IN = /[:：?？]["'”’*]*(?=\s)|[：？]|^(?:<[\w-]+[^<>\n]{0,80}>|```.*|"""|---+)$/gm;
/** A lead-in is looked for this far before a piece. */
const LEAD_IN_REACH = 4000;

const sentenceEnds = (text: string): number[] => Array.from(eachSentence(text), ({ end }) => end);

/** Up to `length` characters from `start` on, in whole sentences or else whole words where there are any. */
export function startingAt(text: string, start: number, length: number): Range {
  if (start + length >= text.length) return [start, text.length];
  const head = text.slice(start, start + length);
  const end = [sentenceEnds(head).at(-2) ?? 0, head.lastIndexOf(' ')].find((each) => each > length / 2) ?? length;
  return [start, boundary(text, start + end)];
}

/** The same, up to `end`. */
function upTo(text: string, end: number, length: number): Range {
  if (end <= length) return [0, end];
  const tail = text.slice(end - length, end).trimEnd();
  const start = [sentenceEnds(tail)[0], tail.indexOf(' ')].find((each) => each > 0 && each < tail.length) ?? 0;
  return [boundary(text, end - length + start), end];
}

export const openingOf = (text: string): Range => startingAt(text, 0, lengthsFor(text).hint);
export const endingOf = (text: string, end = text.length): Range => upTo(text, end, lengthsFor(text).hint);

/** All of a text of up to `whole` characters, and otherwise `length` characters from each end. */
export const endsOf = (text: string, whole = lengthsFor(text).long, length = lengthsFor(text).hint): Range[] =>
  text.length <= whole ? [[0, text.length]] : [startingAt(text, 0, length), upTo(text, text.length, length)];

/** A piece with the ends of its message, the end of the first line, the start of its own line and the last lead-in. */
export function framed(text: string, piece: Range): Range[] {
  const ranges = [piece, ...endsOf(text)];
  const reach = Math.max(0, piece[0] - LEAD_IN_REACH);
  const leadIn = [...text.slice(reach, piece[0]).matchAll(LEAD_IN)].at(-1);
  if (leadIn) ranges.push(endingOf(text, reach + leadIn.index + leadIn[0].length));
  const lineStart = text.lastIndexOf('\n', piece[0]) + 1;
  if (lineStart) ranges.push(endingOf(text, text.indexOf('\n')), startingAt(text, lineStart, lengthsFor(text).answer));
  return ranges;
}

/** The ranges of a text in order, with a mark wherever something is left out. */
export function excerptOf(text: string, ranges: readonly Range[]): string {
  const pieces: string[] = [];
  let [start, end] = [0, 0];
  for (const next of [...ranges, [text.length, text.length]].sort((a, b) => a[0] - b[0])) {
    if (next[0] > end + SHORTEST_GAP) {
      pieces.push(text.slice(start, end).trim());
      start = next[0];
    }
    end = Math.max(end, next[1]);
  }
  return [...pieces, text.slice(start, end).trim()].join(` ${GAP} `).trim();
}
