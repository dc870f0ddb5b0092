// An index of the pieces of a chat. It only grows, and a look-up costs the same however long the chat is.
import { presence, rarity } from '../text/bm25.ts';
import { QUESTION_MARK } from '../text/sentences.ts';
import { Vocabulary } from './terms.ts';
import {
  ANSWER_CREDIT,
  LEAST_SHARE,
  LONGEST_RELATIVE,
  MENTIONS,
  MOST_HOLDERS,
  NEIGHBOUR_CREDIT,
  RARE,
  SUBJECTS,
} from './tuning.ts';

export interface Matches {
  /** The pieces that score near the best, by position, each with its share of the best score. */
  readonly shares: Map<number, number>;
  /** The best score: in units of one word that was said once, and as a share of what having each term once scores. */
  readonly rarity: number;
  readonly coverage: number;
}

/** For each piece that has a term, its position times `COUNTS` plus how often. Objects would take seven times the memory. */
type Holders = number[];
/** More than the times that a piece can have one term. */
const COUNTS = 4096;

const DIGIT = /\d/;

const positionOf = (holder: number): number => Math.floor(holder / COUNTS);

export class ChatIndex {
  readonly #vocabulary = new Vocabulary();
  /** For each piece, how many terms it has and whether it holds a question. */
  readonly #lengths: number[] = [];
  readonly #asks: boolean[] = [];
  /** For each term's number, the pieces that have it. */
  readonly #holders: Holders[] = [];
  #totalLength = 0;
  /** A look-up's score for each piece, and the credit from its current term. They are all zero between look-ups. */
  readonly #scores: number[] = [];
  readonly #credits: number[] = [];

  /** The numbers of a text's terms, in order and with repeats. */
  #termsIn(text: string): number[] {
    const terms = this.#vocabulary.numbersOf(text);
    while (this.#holders.length < this.#vocabulary.terms.length) this.#holders.push([]);
    return terms;
  }

  #holdersIn(query: string): Holders[] {
    return Array.from(new Set(this.#termsIn(query)), (term) => this.#holders[term]);
  }

  /** Adds the next piece, and returns its terms that are rare so far. Numbers and dates nearly always are, so they are left out. */
  add(text: string): number[] {
    const rare: number[] = [];
    const terms = this.#termsIn(text);
    const first = this.#lengths.length * COUNTS;
    this.#lengths.push(terms.length);
    this.#asks.push(QUESTION_MARK.test(text));
    this.#scores.push(0);
    this.#credits.push(0);
    this.#totalLength += terms.length;
    for (const term of terms) {
      const holders = this.#holders[term];
      if (holders.length && holders[holders.length - 1] > first) holders[holders.length - 1]++;
      else if (holders.push(first + 1) <= RARE && !DIGIT.test(this.#vocabulary.terms[term])) rare.push(term);
    }
    return rare;
  }

  /**
   * The share of a piece's terms that are among these and still rare. A term counts less for each other piece that has
   * it, and one term more is assumed, so that a lone word does not come first.
   */
  rareShare(position: number, terms: readonly number[]): number {
    let sum = 0;
    for (const term of terms) {
      const { length } = this.#holders[term];
      if (length <= RARE) sum += 1 / length;
    }
    return sum / (this.#lengths[position] + 1);
  }

  /** The positions of the pieces that have a term. */
  positionsOf(term: number): number[] {
    return this.#holders[term].map(positionOf);
  }

  /** The positions of the latest mentions of a query's recurring subjects. The subjects take turns, the rarest first. */
  latestMentions(query: string): number[] {
    const known = this.#holdersIn(query).filter(({ length }) => length);
    const subjects = known
      .filter(({ length }) => length > RARE)
      .sort((a, b) => a.length - b.length)
      .slice(0, SUBJECTS);
    const depth = Math.max(2, Math.min(RARE + 1, MENTIONS / known.length));
    return Array.from({ length: depth }, (_, age) =>
      subjects.map((holders) => positionOf(holders[holders.length - 1 - age])),
    ).flat();
  }

  /** Adds one term's credit to the scores of its holders, and of the pieces up to `reach` away from them. */
  #score(holders: Holders, weight: number, reach: number, scored: number[]): void {
    const [scores, credits, lengths] = [this.#scores, this.#credits, this.#lengths];
    const meanLength = this.#totalLength / lengths.length;
    const credited: number[] = [];
    for (const holder of holders.slice(-MOST_HOLDERS)) {
      const position = positionOf(holder);
      const own = presence(holder % COUNTS, Math.min(lengths[position] / meanLength, LONGEST_RELATIVE));
      const end = Math.min(lengths.length - 1, position + reach);
      for (let at = Math.max(0, position - reach); at <= end; at++) {
        const isAnswer = at === position + 1 && this.#asks[position];
        const share = isAnswer ? ANSWER_CREDIT : NEIGHBOUR_CREDIT[Math.abs(at - position)];
        const gain = (at === position ? own : Math.min(own, 1) * share) - credits[at];
        if (gain <= 0) continue;
        if (!scores[at]) scored.push(at);
        if (!credits[at]) credited.push(at);
        credits[at] += gain;
        scores[at] += weight * gain;
      }
    }
    for (const at of credited) credits[at] = 0;
  }

  /** A question's answer may stand beside its words. Any other query matches only the pieces that have them. */
  match(query: string, isQuestion: boolean): Matches {
    const [scores, total] = [this.#scores, this.#lengths.length];
    const scored: number[] = [];
    let perfect = 0;
    for (const holders of this.#holdersIn(query)) {
      const weight = rarity(holders.length, total);
      perfect += weight;
      if (weight) this.#score(holders, weight, isQuestion ? NEIGHBOUR_CREDIT.length - 1 : 0, scored);
    }
    const best = scored.reduce((most, at) => Math.max(most, scores[at]), 0);
    const shares = new Map<number, number>();
    for (const at of scored) {
      if (scores[at] >= LEAST_SHARE * best) shares.set(at, scores[at] / best);
      scores[at] = 0;
    }
    return { shares, rarity: best && best / rarity(1, total), coverage: best && best / perfect };
  }
}
