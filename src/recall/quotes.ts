// A set of quotations that is true by its form. Whatever is asked for comes with all that it needs in order to be read
// rightly, or does not come at all.
import { isQuestion } from '../text/sentences.ts';
import { endsOf, excerptOf, framed, openingOf, type Range, upTo } from './frame.ts';
import { quoteLine, type Said } from './said.ts';
import { lengthsFor } from './tuning.ts';

/** A message, and its ties to others. */
export interface Entry {
  readonly said: Said;
  /** Its place among the entries. */
  readonly order: number;
  /** Whether it is the person's and says something, as opposed to only asking. */
  readonly states: boolean;
  readonly previous: Entry | undefined;
  next?: Entry;
  /** The person's last message before it, and their first one after it. */
  readonly personBefore: Entry | undefined;
  personAfter?: Entry;
  /** In a group, the next message of the same sender. */
  senderAfter?: Entry;
  /** The last short statement that took up one of its rare words. */
  revisedBy?: Entry;
  /** The line that last quoted it, with its tokens, since most are quoted the same way every time. */
  priced?: { readonly line: string; readonly tokens: number };
}

export interface Piece {
  readonly entry: Entry;
  readonly range: Range;
}

interface Quote {
  readonly ranges: readonly Range[];
  readonly line: string;
  readonly tokens: number;
}

/** The room for quotes, and what the request holds without them. */
export interface Allowance {
  readonly tokens: number;
  count(text: string): number;
  /** Whether the model can already read this text of a message. */
  isShown(said: Said, text: string): boolean;
}

/** A run of short statements, each of which may correct the one before, is followed this far if there is room. */
const LONGEST_RUN = 3;
/** The choice ends once this many pieces have not fitted. */
const MOST_MISSES = 4;

export const isShortStatement = ({ states, said }: Entry): boolean =>
  states && said.text.length <= lengthsFor(said.text).short;

/** What the person went on to say after a message, where that may have corrected it. */
function sequelsOf(entry: Entry, longestRun: number): Entry[] {
  if (!entry.states) return [];
  const run = entry.personAfter ? [entry.personAfter] : [];
  for (let last = run[0]; last?.personAfter && isShortStatement(last) && run.length < longestRun; ) {
    last = last.personAfter;
    if (isShortStatement(last)) run.push(last);
  }
  return [...run, entry.senderAfter, entry.revisedBy].filter((each) => each !== undefined);
}

/** A message, and the ranges of it that are wanted. */
type Need = readonly [Entry, Range[]];

/** The least that stands for a message: all of a short one, and both ends of a long one. */
export const outlineOf = ({ said: { text, isQuote } }: Entry): Range[] => (isQuote ? [[0, text.length]] : endsOf(text));

/** All that is quoted if a piece is. */
function needsOf({ entry, range }: Piece, longestRun: number): Need[] {
  const { said, previous, next, personBefore } = entry;
  if (said.role !== 'user') return [[entry, [openingOf(said.text), range]]];
  const isLong = said.text.length > lengthsFor(said.text).whole;
  const others = sequelsOf(entry, longestRun);
  // A paste may have been announced in a message of its own.
  if (
    personBefore &&
    (personBefore === previous || (isLong && personBefore.said.text.length <= lengthsFor(said.text).short))
  )
    others.push(personBefore);
  const own = isLong ? framed(said.text, range) : outlineOf(entry);
  const needs: Need[] = [[entry, own], ...others.map((other): Need => [other, outlineOf(other)])];
  // The reply often says what the model made of a paste.
  if (isLong && longestRun > 1 && next?.said.role === 'assistant') needs.push([next, [openingOf(next.said.text)]]);
  return needs;
}

/** A bare answer, such as "No, never", needs the model's question before it. */
function withQuestion(need: Need): Need[] {
  const [{ states, said, previous }] = need;
  if (!states || said.text.length > lengthsFor(said.text).answer || previous?.said.role !== 'assistant') return [need];
  const { text } = previous.said;
  return isQuestion(text) ? [need, [previous, [upTo(text, text.length, lengthsFor(text).frame)]]] : [need];
}

export class Quotes {
  readonly #allowance: Allowance;
  readonly #quoted = new Map<Entry, Quote>();
  /** The pieces that were taken, by sender and text, so that a repeat is not. */
  readonly #taken = new Set<string>();
  #left: number;

  constructor(allowance: Allowance) {
    this.#allowance = allowance;
    this.#left = allowance.tokens;
  }

  /** The lines, in the order of the conversation. */
  get lines(): string[] {
    return [...this.#quoted].sort(([a], [b]) => a.order - b.order).map(([, { line }]) => line);
  }

  /** The indices of the messages that are quoted. */
  get indices(): number[] {
    return Array.from(this.#quoted.keys(), ({ said }) => said.index);
  }

  /** Takes each of the pieces that still fits, in the order given, until `share` of the allowance is used. */
  take(pieces: Iterable<Piece>, share = 1): this {
    const spare = (1 - share) * this.#allowance.tokens;
    let misses = 0;
    for (const piece of pieces) {
      const { said } = piece.entry;
      const text = said.text.slice(...piece.range).trim();
      const key = `${said.name} ${text}`;
      if (this.#taken.has(key) || this.#allowance.isShown(said, text)) continue;
      if (this.#add(needsOf(piece, LONGEST_RUN), spare) || this.#add(needsOf(piece, 1), spare)) this.#taken.add(key);
      else if (++misses === MOST_MISSES) break;
    }
    return this;
  }

  /** Takes a message because the one before it is shown. It brings nothing that follows it in turn. */
  takeSequel(entry: Entry): void {
    this.#add([[entry, outlineOf(entry)]], 0);
  }

  /** Adds all of the ranges that are not shown, or none if they would not leave `spare` tokens. */
  #add(needs: readonly Need[], spare: number): boolean {
    const { count, isShown } = this.#allowance;
    const isMissing = ([{ said }, ranges]: Need): boolean =>
      !ranges.every((range) => isShown(said, said.text.slice(...range).trim()));
    const changed = new Map<Entry, Quote>();
    let left = this.#left;
    for (const [entry, wanted] of needs.filter(isMissing).flatMap(withQuestion).filter(isMissing)) {
      const { said } = entry;
      const before = changed.get(entry) ?? this.#quoted.get(entry);
      const ranges = [...(before?.ranges ?? []), ...wanted];
      const line = quoteLine(said, excerptOf(said.text, ranges));
      if (entry.priced?.line !== line) entry.priced = { line, tokens: count(line) + 1 };
      left -= entry.priced.tokens - (before?.tokens ?? 0);
      if (left < spare) return false;
      changed.set(entry, { ranges, ...entry.priced });
    }
    for (const [entry, quote] of changed) this.#quoted.set(entry, quote);
    this.#left = left;
    return true;
  }
}
