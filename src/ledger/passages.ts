// Splits a text into the passages of which the ledger quotes some: a few lines, a paragraph, or one whole record.
import { childrenOf, isJson } from '../excerpts/json.ts';
import { stringEnd } from '../json/scan.ts';
import { boundary } from '../text/clip.ts';

export interface Passage {
  readonly text: string;
  /** What stands between it and the passage before, if they follow each other. Otherwise there is a gap. */
  readonly joint: string | undefined;
}

/** A passage ends at a blank line once it has the least length, and at any line once it has the most. */
export interface Size {
  readonly least: number;
  readonly most: number;
}

export const CODE_SIZE: Size = { least: 280, most: 640 };
export const PROSE_SIZE: Size = { least: 100, most: 320 };
/** A record up to this long keeps all its fields together. */
const RECORD_LENGTH = 900;
const MAX_DEPTH = 8;
/** Of a huge text only the start is split. The rest is left to recall. */
const MOST_CHARACTERS = 60_000;

/** Pieces of a line that is too long for one passage, ending with sentences where they can. */
function piecesOf(line: string, most: number): string[] {
  const pieces: string[] = [];
  for (let start = 0; start < line.length; ) {
    const head = line.slice(start, boundary(line, start + most));
    const sentence = Math.max(head.lastIndexOf('. ') + 2, head.lastIndexOf('。') + 1);
    const word = head.lastIndexOf(' ') + 1;
    const isLast = start + head.length === line.length;
    const length = isLast ? head.length : sentence > most / 4 ? sentence : word > most / 2 ? word : head.length;
    pieces.push(head.slice(0, length));
    start += length;
  }
  return pieces;
}

export function linePassages(text: string, { least, most }: Size): Passage[] {
  const passages: Passage[] = [];
  let start = 0;
  /** Ends a passage before the line that begins at `next`. */
  const close = (next: number): void => {
    if (next > start) passages.push({ text: text.slice(start, next - 1), joint: start ? '\n' : undefined });
    start = next;
  };
  let followsBlank = false;
  for (let at = 0; at <= text.length; ) {
    const feed = text.indexOf('\n', at);
    const end = feed < 0 ? text.length : feed;
    if (end - at > 2 * most) {
      close(at);
      for (const [i, piece] of piecesOf(text.slice(at, end), most).entries())
        passages.push({ text: piece, joint: i ? '' : at ? '\n' : undefined });
      start = end + 1;
    } else if (end > at && (end - start > most || followsBlank) && at - start >= least) close(at);
    followsBlank = end === at;
    at = end + 1;
  }
  close(text.length + 1);
  return passages;
}

/** A word that needs no quotes: it cannot be taken for a number, a literal or punctuation. */
const BARE = /^"(?!true"|false"|null"|-?[\d.]+")[\w@#$/.+-][\w@#$/.:+=?&%-]*"$/;

/** JSON without its white space and needless quotes, which take a third of its tokens. Values stay as they were. */
export function plainJson(source: string): string {
  let plain = '';
  for (let at = 0; at < source.length; ) {
    const quote = source.indexOf('"', at);
    plain += source
      .slice(at, quote < 0 ? undefined : quote)
      .replace(/\s+/g, '')
      .replace(/[:,]/g, '$& ');
    if (quote < 0) break;
    at = stringEnd(source, quote);
    const string = source.slice(quote, at);
    plain += BARE.test(string) ? string.slice(1, -1) : string;
  }
  return plain;
}

const FLAT_RECORDS = /\[\{[^{}[\]"]*\}(?:, \{[^{}[\]"]*\})+\]/g;

/** A list of flat records with the same fields names those once: `[(id, sum): (a1, 5), (b2, 7)]`. */
function withTables(plain: string): string {
  return plain.replace(FLAT_RECORDS, (list) => {
    const rows = list
      .slice(2, -2)
      .split('}, {')
      .map((row) => row.split(', ').map((field) => field.split(': ')));
    const column = (row: string[][], at: number): string => `(${row.map((field) => field[at]).join(', ')})`;
    const names = column(rows[0], 0);
    return rows.every((row) => column(row, 0) === names)
      ? `[${names}: ${rows.map((row) => column(row, 1)).join(', ')}]`
      : list;
  });
}

/** Each record on a line of its own. A record that is too long gives its short fields together, and then each long one. */
function recordPassages(source: string, label: string, depth: number, into: Passage[]): void {
  const add = (text: string): void => void into.push({ text: label + text, joint: into.length ? '\n' : undefined });
  const value = source.trim();
  const isList = value[0] === '[';
  if (value[0] === '"' && value.length > PROSE_SIZE.most) {
    const text: string = JSON.parse(value).toWellFormed();
    if (isJson(text) && depth < MAX_DEPTH) recordPassages(text, label, depth + 1, into);
    else {
      for (const [i, passage] of linePassages(text, PROSE_SIZE).entries()) {
        into.push(i ? passage : { text: label + passage.text, joint: into.length ? '\n' : undefined });
      }
    }
    return;
  }
  const plain = value.length > 4 * RECORD_LENGTH ? undefined : withTables(plainJson(value));
  if (plain !== undefined && (plain.length <= (isList ? PROSE_SIZE.most : RECORD_LENGTH) || !'[{'.includes(value[0]))) {
    add(plain);
  } else if (depth < MAX_DEPTH && '[{'.includes(value[0])) {
    const children = childrenOf(value);
    const isLong = (child: string): boolean =>
      (isList ? /^\s*[[{]/.test(child) : false) || child.length > PROSE_SIZE.most;
    const short = children.filter((child) => !isLong(child));
    for (let at = 0; at < short.length; at += 20)
      add(plainJson(value[0] + short.slice(at, at + 20).join(',') + value.at(-1)));
    for (const child of children.filter(isLong)) {
      const keyEnd = isList ? 0 : child.indexOf(':', stringEnd(child, child.indexOf('"'))) + 1;
      recordPassages(child.slice(keyEnd), isList ? label : plainJson(child.slice(0, keyEnd)), depth + 1, into);
    }
  }
}

/** The passages of a tool's output. */
export function passagesOf(text: string): Passage[] {
  if (text.length <= 4 * MOST_CHARACTERS && isJson(text)) {
    const passages: Passage[] = [];
    recordPassages(text, '', 0, passages);
    return passages;
  }
  return linePassages(text.slice(0, boundary(text, MOST_CHARACTERS)).trimEnd(), PROSE_SIZE);
}
