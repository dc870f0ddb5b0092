// A set of quotations that is true by its form. Whatever is asked for comes with all that it needs in order to be read
// rightly, or does not come at all.
import { QUESTION_MARK } from '../text/sentences.ts';
import { endingOf, endsOf, excerptOf, framed, openingOf, type Range } from './frame.ts';
import { quoteLine, type Said } from './said.ts';
import type { LENGTHS } from './tuning.ts';

/** A message, and its ties to others. */
export interface Entry {
  readonly said: Said;
  /** What counts as short or long in its script. */
  readonly lengths: typeof LENGTHS;
  /** Its place among the entries. */
  readonly order: number;
  /** Whether it is the person's and says something, as opposed to only asking. */
  readonly states: boolean;
  /** Whether it holds a rule or a lasting fact. */
  lasts: boolean;
  readonly previous: Entry | undefined;
  next?: Entry;
  /** The person's last message before it, and their first one after it. */
  readonly personBefore: Entry | undefined;
  personAfter?: Entry;
  /** In a group, the next message of the same sender. */
  senderAfter?: Entry;
  /** If it is a short statement or a lasting one: the last short statement that took up one of its rare words. */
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

/** A message, and the ranges of it that are wanted. */
type Need = readonly [Entry, Range[]];

/** A run of short statements, each of which may correct the one before, is followed this far if there is room. */
const LONGEST_RUN = 3;
/** The choice ends once this many pieces have not fitted. */
const MOST_MISSES = 4;

const isLong = ({ said, lengths }: Entry): boolean => said.text.length > lengths.long;
const isShort = ({ said, lengths }: Entry): boolean => said.text.length <= lengths.short;
export const isShortStatement = (entry: Entry): boolean => entry.states && isShort(entry);

/** The least that stands for a message: all of a short one, and both ends of a long one. */
export const outlineOf = ({ said: { text, isQuote } }: Entry): Range[] => (isQuote ? [[0, text.length]] : endsOf(text));

const outlined = (entries: readonly Entry[]): Need[] => entries.map((entry) => [entry, outlineOf(entry)]);

/** The messages that one of the person's is never shown without: any that may have announced it, or corrected it. */
export function companionsOf(entry: Entry): Entry[] {
  const { states, lasts, previous, personBefore } = entry;
  const mayAnnounce =
    personBefore &&
    (personBefore === previous || (isLong(entry) ? !isLong(personBefore) : lasts && isShort(personBefore)));
  const sequels = states ? [entry.personAfter, entry.senderAfter, entry.revisedBy] : [];
  return [mayAnnounce ? personBefore : undefined, ...sequels].filter((other) => other !== undefined);
}

/** The end of the model's message before an entry, if there is one. */
const promptOf = ({ previous }: Entry): Need[] =>
  previous?.said.role === 'assistant' ? [[previous, [endingOf(previous.said.text)]]] : [];

/** The least that is quoted if a piece is. A long message may be a paste or a result that the model asked for. */
function needsOf({ entry, range }: Piece): Need[] {
  const { role, text } = entry.said;
  if (role !== 'user') return [[entry, [openingOf(text), range]]];
  return [
    [entry, isLong(entry) ? framed(text, range) : outlineOf(entry)],
    ...outlined(companionsOf(entry)),
    ...(isLong(entry) ? promptOf(entry) : []),
  ];
}

/** What is added where there is room: further short statements, and what the model made of a message that has gaps. */
function extrasOf({ entry }: Piece): Need[] {
  const run: Entry[] = [];
  for (let last = entry.states && entry.personAfter; last && isShortStatement(last); last = last.personAfter)
    if (run.push(last) === LONGEST_RUN) break;
  const reply = entry.said.role === 'user' && entry.said.text.length > entry.lengths.whole && entry.next;
  return reply && reply.said.role === 'assistant'
    ? [...outlined(run), [reply, [openingOf(reply.said.text)]]]
    : outlined(run);
}

/** A bare answer, such as "No, never", needs the model's question before it. */
function withQuestion(need: Need): Need[] {
  const [entry] = need;
  const prompt = entry.states && entry.said.text.length <= entry.lengths.answer ? promptOf(entry) : [];
  return [need, ...prompt.filter(([{ said }, [range]]) => QUESTION_MARK.test(said.text.slice(...range)))];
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

  /** Takes each of the pieces that still fits, in the order given, if it leaves its spare tokens unused. */
  take<T extends Piece>(pieces: readonly T[], spareFor = (_piece: T): number => 0): this {
    const taken: T[] = [];
    let misses = 0;
    for (const piece of pieces) {
      const { said } = piece.entry;
      const text = said.text.slice(...piece.range).trim();
      const key = `${said.name} ${text}`;
      if (this.#taken.has(key) || this.#allowance.isShown(said, text)) continue;
      if (this.#add(needsOf(piece), spareFor(piece))) {
        this.#taken.add(key);
        taken.push(piece);
      } else if (++misses === MOST_MISSES) break;
    }
    // More of a long message makes a misreading less likely, but is not worth the loss of another quote.
    for (const entry of this.#quoted.keys()) {
      const { said, lengths } = entry;
      if (said.role === 'user' && isLong(entry))
        this.#add([[entry, endsOf(said.text, lengths.whole, lengths.frame)]], 0);
    }
    for (const piece of taken) this.#add(extrasOf(piece), spareFor(piece));
    return this;
  }

  /** Takes a message without its companions, as the companion of one that is shown. */
  takeAlone(entry: Entry): void {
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
