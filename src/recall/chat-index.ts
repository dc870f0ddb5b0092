// An index of what was said in a chat. It only grows, and a look-up costs the same however long the chat is.
import { presence, rarity } from './bm25.ts';
import { chunkEnds } from './chunks.ts';
import { termsOf } from './terms.ts';

/** A message of a chat, or an exact part of one. */
export interface Quote {
  /** The message's index in the history. */
  readonly index: number;
  readonly speaker: 'user' | 'assistant';
  readonly text: string;
  /** Whether the message has more text than this. */
  readonly isPart?: boolean;
}

export interface Matches {
  /** The score of each quote that matches or stands near one that does, by its position in `quotes`. */
  readonly scores: Map<number, number>;
  /** What a quote of the mean length would score if it had each term once. */
  readonly perfect: number;
}

/** A longer message is indexed, and brought back, in parts of up to this many characters. */
const QUOTE_LENGTH = 700;
/** Of a term's holders, only this many of the latest are scored. A term with more says little anyway. */
const MOST_HOLDERS = 200;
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
  /** For each term, the quotes that have it. */
  readonly #holders = new Map<string, { position: number; count: number }[]>();
  readonly #stems = new Map<string, string[]>();
  #totalLength = 0;

  /** Adds a message. Add them in the order of the history. */
  add(message: Quote): void {
    const ends = chunkEnds(message.text, QUOTE_LENGTH);
    for (const [at, end] of ends.entries()) {
      const text = message.text.slice(ends[at - 1] ?? 0, end);
      const terms = termsOf(text, this.#stems);
      const position = this.quotes.push({ ...message, text, isPart: ends.length > 1 }) - 1;
      this.#entries.push({ length: terms.length, asks: /[?？؟]/.test(text) });
      this.#totalLength += terms.length;
      for (const term of terms) {
        const holders = this.#holders.get(term) ?? [];
        const last = holders.at(-1);
        if (last?.position === position) last.count++;
        else holders.push({ position, count: 1 });
        this.#holders.set(term, holders);
      }
    }
  }

  match(terms: ReadonlySet<string>): Matches {
    const scores = new Map<number, number>();
    const meanLength = this.#totalLength / this.quotes.length;
    let perfect = 0;
    for (const term of terms) {
      const holders = this.#holders.get(term) ?? [];
      const weight = rarity(holders.length, this.quotes.length);
      perfect += holders.length ? weight : weight * UNKNOWN_WEIGHT;
      const credits = new Map<number, number>();
      for (const { position, count } of holders.slice(-MOST_HOLDERS)) {
        const own = presence(count, Math.min(this.#entries[position].length / meanLength, LONGEST_RELATIVE));
        for (let step = 1 - NEIGHBOUR_CREDIT.length; step < NEIGHBOUR_CREDIT.length; step++) {
          const at = position + step;
          const share = step === 1 && this.#entries[position].asks ? ANSWER_CREDIT : NEIGHBOUR_CREDIT[Math.abs(step)];
          const credit = step ? Math.min(own, 1) * share : own;
          if (this.quotes[at] && credit > (credits.get(at) ?? 0)) credits.set(at, credit);
        }
      }
      for (const [at, credit] of credits) scores.set(at, (scores.get(at) ?? 0) + weight * credit);
    }
    return { scores, perfect };
  }
}
