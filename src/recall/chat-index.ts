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

const positionOf = (holder: number): number => Math.floor(holder / COUNTS);

export class ChatIndex {
  readonly #vocabulary = new Vocabulary();
  /** For each piece, how many terms it has and whether it holds a question. */
  readonly #entries: { length: number; asks: boolean }[] = [];
  /** For each term's number, the pieces that have it. */
  readonly #holders: Holders[] = [];
  #totalLength = 0;
  /** A look-up's score for each piece, and the credit from its current term. They are all zero between look-ups. */
  readonly #scores: number[] = [];
  readonly #credits: number[] = [];

  /** The holders of each of a text's terms, in order and with repeats. */
  #holdersIn(text: string): Holders[] {
    const terms = this.#vocabulary.numbersOf(text);
    while (this.#holders.length < this.#vocabulary.size) this.#holders.push([]);
    return terms.map((term) => this.#holders[term]);
  }

  /** Adds the next piece. For each of its rare terms, returns the positions of the earlier pieces that have it. */
  add(text: string): number[][] {
    const terms = this.#holdersIn(text);
    const first = this.#entries.length * COUNTS;
    const rare: number[][] = [];
    this.#entries.push({ length: terms.length, asks: /[?？؟]/.test(text) });
    this.#scores.push(0);
    this.#credits.push(0);
    this.#totalLength += terms.length;
    for (const holders of terms) {
      if (holders.length && holders[holders.length - 1] > first) holders[holders.length - 1]++;
      else {
        if (holders.length < MATCHING.rare) rare.push(holders.map(positionOf));
        holders.push(first + 1);
      }
    }
    return rare;
  }

  /** The positions of the latest mentions of each recurring subject of a query, the rarest subject first. */
  latestMentions(query: string): number[] {
    return [...new Set(this.#holdersIn(query))]
      .filter((holders) => holders.length > MATCHING.rare)
      .sort((a, b) => a.length - b.length)
      .flatMap((holders) => holders.slice(-MATCHING.latestMentions).reverse().map(positionOf));
  }

  /** Sets each piece's credit for one term, and returns the positions that got any. */
  #credit(holders: Holders): number[] {
    const { mostHolders, neighbourCredit, answerCredit, longestRelative } = MATCHING;
    const [credits, entries] = [this.#credits, this.#entries];
    const meanLength = this.#totalLength / entries.length;
    const credited: number[] = [];
    for (const holder of holders.slice(-mostHolders)) {
      const position = positionOf(holder);
      const { length, asks } = entries[position];
      const own = presence(holder % COUNTS, Math.min(length / meanLength, longestRelative));
      const end = Math.min(entries.length, position + neighbourCredit.length);
      for (let at = Math.max(0, position + 1 - neighbourCredit.length); at < end; at++) {
        const share = asks && at === position + 1 ? answerCredit : neighbourCredit[Math.abs(at - position)];
        if (!credits[at]) credited.push(at);
        credits[at] = Math.max(credits[at], at === position ? own : Math.min(own, 1) * share);
      }
    }
    return credited;
  }

  match(query: string): Matches {
    const [scores, credits, total] = [this.#scores, this.#credits, this.#entries.length];
    const scored: number[] = [];
    let perfect = 0;
    let best = 0;
    for (const holders of new Set(this.#holdersIn(query))) {
      const weight = rarity(holders.length, total);
      perfect += weight;
      for (const at of weight ? this.#credit(holders) : []) {
        if (!scores[at]) scored.push(at);
        scores[at] += weight * credits[at];
        credits[at] = 0;
        best = Math.max(best, scores[at]);
      }
    }
    const shares = new Map<number, number>();
    for (const at of scored) {
      if (scores[at] >= MATCHING.leastShare * best) shares.set(at, scores[at] / best);
      scores[at] = 0;
    }
    return { shares, rarity: best && best / rarity(1, total), coverage: best && best / perfect };
  }
}
