// An index of what was said in a chat. It only grows, and a look-up costs the same however long the chat is.
import { presence, rarity } from '../text/bm25.ts';
import { chunkEnds } from './chunks.ts';
import type { Vocabulary } from './terms.ts';

/** A message of a chat, or an exact part of one. */
export interface Quote {
  /** The message's index in the history, or -1 if the history no longer has it. */
  readonly index: number;
  readonly speaker: 'user' | 'assistant';
  readonly text: string;
  /** Whether the message has more text than this. */
  readonly isPart?: boolean;
}

export interface Matches {
  /** The quotes that score near the best, by their position in `quotes`, each with its share of the best score. */
  readonly shares: Map<number, number>;
  readonly best: number;
  /** What a quote of the mean length would score if it had each term once. */
  readonly perfect: number;
}

/** For each quote that has a term, its position times `COUNTS` plus how often. Objects would take seven times the memory. */
type Holders = number[];
/** More than the times that a quote can have one term. */
const COUNTS = 4096;

/** A longer message is indexed, and brought back, in parts of up to this many characters. */
const QUOTE_LENGTH = 700;
/** Of a term's holders, only this many of the latest are scored. A term with more says little anyway. */
const MOST_HOLDERS = 64;
/** A quote that scores less than this share of the best one is no match. */
const LEAST_SHARE = 0.36;
/** A reply often leaves out the subject that the turn before it named, so a term lends credit to quotes this far off. */
const NEIGHBOUR_CREDIT = [1, 0.5, 0.4, 0.25, 0.2, 0.15, 0.15];
/** A quote is marked down for its length only up to this many times the mean, or long replies would never match. */
const LONGEST_RELATIVE = 2;
/** The credit that a question lends to the turn that answers it. */
const ANSWER_CREDIT = 0.8;
/** A word that the chat never used may just be another word for something that it did, so it counts for less. */
const UNKNOWN_WEIGHT = 0.6;

export class ChatIndex {
  readonly quotes: Quote[] = [];
  /** For each quote, how many terms it has and whether it holds a question. */
  readonly #entries: { length: number; asks: boolean }[] = [];
  /** For each term's number, the quotes that have it. */
  readonly #holders: (Holders | undefined)[] = [];
  readonly #vocabulary: Vocabulary;
  #totalLength = 0;
  /** A look-up's score for each quote, and the credit from its current term. They are all zero between look-ups. */
  readonly #scores: number[] = [];
  readonly #credits: number[] = [];

  constructor(vocabulary: Vocabulary) {
    this.#vocabulary = vocabulary;
  }

  /** Adds a message. Add them in the order of the history. */
  add(message: Quote): void {
    const ends = chunkEnds(message.text, QUOTE_LENGTH);
    for (const [at, end] of ends.entries()) {
      const text = message.text.slice(ends[at - 1] ?? 0, end);
      const terms = this.#vocabulary.numbersOf(text);
      // An array with gaps would become a dictionary.
      while (this.#holders.length < this.#vocabulary.terms.length) this.#holders.push(undefined);
      const position =
        this.quotes.push({ index: message.index, speaker: message.speaker, text, isPart: ends.length > 1 }) - 1;
      this.#entries.push({ length: terms.length, asks: /[?？؟]/.test(text) });
      this.#scores.push(0);
      this.#credits.push(0);
      this.#totalLength += terms.length;
      for (const term of terms) {
        const holders = this.#holders[term];
        if (!holders) this.#holders[term] = [position * COUNTS + 1];
        else if (holders[holders.length - 1] > position * COUNTS) holders[holders.length - 1]++;
        else holders.push(position * COUNTS + 1);
      }
    }
  }

  /** Sets each quote's credit for one term, and returns the positions that got any. */
  #credit(holders: Holders): number[] {
    const [credits, entries] = [this.#credits, this.#entries];
    const meanLength = this.#totalLength / entries.length;
    const credited: number[] = [];
    for (const holder of holders.slice(-MOST_HOLDERS)) {
      const position = Math.floor(holder / COUNTS);
      const { length, asks } = entries[position];
      const own = presence(holder % COUNTS, Math.min(length / meanLength, LONGEST_RELATIVE));
      const end = Math.min(entries.length, position + NEIGHBOUR_CREDIT.length);
      for (let at = Math.max(0, position + 1 - NEIGHBOUR_CREDIT.length); at < end; at++) {
        const share = asks && at === position + 1 ? ANSWER_CREDIT : NEIGHBOUR_CREDIT[Math.abs(at - position)];
        if (!credits[at]) credited.push(at);
        credits[at] = Math.max(credits[at], at === position ? own : Math.min(own, 1) * share);
      }
    }
    return credited;
  }

  match(query: string): Matches {
    const [scores, credits] = [this.#scores, this.#credits];
    const scored: number[] = [];
    let perfect = 0;
    let best = 0;
    for (const term of new Set(this.#vocabulary.numbersOf(query))) {
      const holders = this.#holders[term] ?? [];
      const weight = rarity(holders.length, this.quotes.length);
      perfect += holders.length ? weight : weight * UNKNOWN_WEIGHT;
      for (const at of weight ? this.#credit(holders) : []) {
        if (!scores[at]) scored.push(at);
        scores[at] += weight * credits[at];
        credits[at] = 0;
        best = Math.max(best, scores[at]);
      }
    }
    const shares = new Map<number, number>();
    for (const at of scored) {
      if (scores[at] >= LEAST_SHARE * best) shares.set(at, scores[at] / best);
      scores[at] = 0;
    }
    return { shares, best, perfect };
  }
}
