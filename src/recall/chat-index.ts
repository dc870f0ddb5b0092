// An index of the pieces of a chat. It only grows, and a look-up costs the same however long the chat is.
import { presence, rarity } from '../text/bm25.ts';
import { Vocabulary } from './terms.ts';
import { MATCHING } from './tuning.ts';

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

const NUMBER = /^\d+$/;
const QUESTION_MARK = /[?？؟]/;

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

  /** Adds the next piece, and returns its terms that are rare so far. A bare number is nearly always, so it is left out. */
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
      else if (holders.push(first + 1) <= MATCHING.rare && !NUMBER.test(this.#vocabulary.terms[term])) rare.push(term);
    }
    return rare;
  }

  isRare(term: number): boolean {
    return this.#holders[term].length <= MATCHING.rare;
  }

  /** The positions of the pieces that have a term. */
  positionsOf(term: number): number[] {
    return this.#holders[term].map(positionOf);
  }

  /** The positions of the latest mentions of a query's recurring subjects, the rarest subject first. */
  latestMentions(query: string): number[] {
    return this.#holdersIn(query)
      .filter((holders) => holders.length > MATCHING.rare)
      .sort((a, b) => a.length - b.length)
      .slice(0, MATCHING.subjects)
      .flatMap((holders) => holders.slice(-MATCHING.latestMentions).reverse().map(positionOf));
  }

  /** Adds one term's credit to the scores of its holders, and of the pieces up to `reach` away from them. */
  #score(holders: Holders, weight: number, reach: number, scored: number[]): void {
    const { mostHolders, neighbourCredit, answerCredit, longestRelative } = MATCHING;
    const [scores, credits, lengths] = [this.#scores, this.#credits, this.#lengths];
    const meanLength = this.#totalLength / lengths.length;
    const credited: number[] = [];
    for (const holder of holders.slice(-mostHolders)) {
      const position = positionOf(holder);
      const own = presence(holder % COUNTS, Math.min(lengths[position] / meanLength, longestRelative));
      const end = Math.min(lengths.length - 1, position + reach);
      for (let at = Math.max(0, position - reach); at <= end; at++) {
        const isAnswer = at === position + 1 && this.#asks[position];
        const share = isAnswer ? answerCredit : neighbourCredit[Math.abs(at - position)];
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
      if (weight) this.#score(holders, weight, isQuestion ? MATCHING.neighbourCredit.length - 1 : 0, scored);
    }
    const best = scored.reduce((most, at) => Math.max(most, scores[at]), 0);
    const shares = new Map<number, number>();
    for (const at of scored) {
      if (scores[at] >= MATCHING.leastShare * best) shares.set(at, scores[at] / best);
      scores[at] = 0;
    }
    return { shares, rarity: best && best / rarity(1, total), coverage: best && best / perfect };
  }
}
