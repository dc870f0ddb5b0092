// A chat's memory: what was said, kept so that it can be quoted after its turn has left the request.

import { rarity } from '../text/bm25.ts';
import { sentencesOf } from '../text/sentences.ts';
import { ChatIndex, type Matches, type Quote } from './chat-index.ts';
import { isAsking, isChange, rateSentences, WORTH_KEEPING } from './lasting.ts';
import { type Candidate, SentencePicker } from './pick-sentences.ts';
import { Vocabulary } from './terms.ts';

export type { Quote };

export interface Allowance {
  readonly tokens: number;
  count(text: string): number;
  /** Whether the model can already read this, so that it need not be quoted. */
  isShown(quote: Quote): boolean;
}

/** When a match is good enough. `rarity` is in units of one word that was said once; `coverage` is of the query. */
interface Bar {
  readonly rarity: number;
  readonly coverage: number;
}

const QUESTION_BAR: Bar = { rarity: 0.5, coverage: 0.3 };
/** A statement asks for nothing, so it must match better, and it brings back less. */
const STATEMENT_BAR: Bar = { rarity: 0.9, coverage: 0.6 };
const STATEMENT_SHARE = 0.3;
/** A message gets the whole allowance if this much of it asks. One that only asks in passing gets as little as the second. */
const MOSTLY_ASKING = 0.7;
const ASIDE_SHARE = 0.35;
/** With the credit for rare words, this takes in a self-description but not every sentence that has a date. */
const LEAST_LASTING = 0.48;
const MOST_QUESTIONS = 4;
/** Of a longer message, half this many characters from each end are the query. The middle is likely a paste. */
const LONGEST_QUERY = 1200;
/** How many lasting sentences are held. Past twice this, the weakest are forgotten, though a search still finds them. */
const MOST_CANDIDATES = 200;

/** A quote under its label. Later lines are indented, so that none can pass for another speaker's. */
export const quoteLine = ({ index, speaker, text, isPart }: Quote): string =>
  `${index < 0 ? '' : `m${index} `}${speaker}${isPart ? ' (part)' : ''}: ${text.trim().replaceAll('\n', '\n  ')}`;

export class ChatMemory {
  readonly #vocabulary = new Vocabulary();
  readonly #index = new ChatIndex(this.#vocabulary);
  readonly #picker = new SentencePicker(this.#vocabulary);
  /** Indexing waits for the first search, which in an agent's work may never come. */
  readonly #unindexed: Quote[] = [];
  #candidates: (Candidate & Quote)[] = [];

  /** Takes in a message of the person or the model, whether or not it has left. Add them in order. */
  add(message: Quote): void {
    this.#unindexed.push(message);
    if (message.speaker !== 'user') return;
    for (const { text, strength } of rateSentences(message.text)) {
      if (strength || isChange(text))
        this.#candidates.push({ text, strength, index: message.index, speaker: 'user', isPart: false });
    }
    if (this.#candidates.length > 2 * MOST_CANDIDATES) {
      this.#candidates = this.#picker.pick(this.#candidates, 8 * MOST_CANDIDATES, () => 8, WORTH_KEEPING);
    }
  }

  /** The person's rules and lasting facts that are no longer shown: the strongest that fit, in order. */
  lasting({ tokens, count, isShown }: Allowance): Quote[] {
    const priceOf = (quote: Quote): number => (isShown(quote) ? Number.POSITIVE_INFINITY : count(quoteLine(quote)) + 1);
    return this.#picker.pick(this.#candidates, tokens, priceOf, LEAST_LASTING);
  }

  /** What bears on a new message and is no longer shown, in order. Call it before adding that message. */
  bearingOn(message: string, allowance: Allowance): Quote[] {
    for (const earlier of this.#unindexed.splice(0)) this.#index.add(earlier);
    const half = LONGEST_QUERY / 2;
    const query = message.length > LONGEST_QUERY ? `${message.slice(0, half)}\n${message.slice(-half)}` : message;
    const whole = this.#index.match(query);
    const match = (text: string): Matches => (text === query ? whole : this.#index.match(text));
    const questions = sentencesOf(query).filter(isAsking).slice(-MOST_QUESTIONS);
    const answered = questions.map(match).filter((matches) => this.#clears(matches, QUESTION_BAR));
    const asked = questions.join('').length / query.length;
    const share = Math.min(1, Math.max(ASIDE_SHARE, asked / MOSTLY_ASKING));
    // The rest of the message says what a question such as "What was it called?" is about.
    if (answered.length) return this.#best([...answered, whole], { ...allowance, tokens: allowance.tokens * share });
    if (!this.#clears(whole, STATEMENT_BAR)) return [];
    return this.#best([whole], { ...allowance, tokens: allowance.tokens * STATEMENT_SHARE });
  }

  #clears({ best, perfect }: Matches, bar: Bar): boolean {
    const oneWord = rarity(1, this.#index.quotes.length);
    return best > 0 && best >= bar.rarity * oneWord && best >= bar.coverage * perfect;
  }

  /** Each query counts the same, however many words it has, so that one question does not crowd out another. */
  #best(queries: readonly Matches[], { tokens, count, isShown }: Allowance): Quote[] {
    const ranks = new Map<number, number>();
    for (const { shares } of queries) {
      for (const [position, share] of shares) ranks.set(position, (ranks.get(position) ?? 0) + share);
    }
    const { quotes } = this.#index;
    const picked = new Map<string, number>();
    let left = tokens;
    let misses = 0;
    for (const [position] of [...ranks].sort((a, b) => b[1] - a[1] || b[0] - a[0])) {
      const quote = quotes[position];
      if (picked.has(quote.text) || isShown(quote)) continue;
      const price = count(quoteLine(quote)) + 1;
      if (price <= left) {
        picked.set(quote.text, position);
        left -= price;
      } else if (++misses > 3) break;
    }
    return [...picked.values()].sort((a, b) => a - b).map((position) => quotes[position]);
  }
}
