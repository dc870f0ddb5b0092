// The one choice of which sentences outlive their turns, for chat memory and for the extractive summariser.
import { rarity } from '../text/bm25.ts';
import type { Quote } from './chat-index.ts';
import { ABSOLUTE, REPLYING } from './cues.ts';
import { isChange, STRONG } from './lasting.ts';
import { Vocabulary } from './terms.ts';

export interface Candidate extends Omit<Quote, 'speaker'> {
  readonly speaker: string;
  /** On the scale of `lastingStrength`. */
  readonly strength: number;
}

/** The most that rare words add to a sentence's strength. */
const RARITY_WEIGHT = 0.12;
/** No sentence with its label costs fewer tokens. */
const SHORTEST = 8;

/** What the words of a sentence say, whatever stands around it. */
interface Reading {
  readonly terms: readonly number[];
  /** The terms that say what a rule is about. */
  readonly subjects: readonly number[];
  readonly changes: boolean;
}

function readingOf({ text, speaker, strength }: Candidate, vocabulary: Vocabulary): Reading {
  const terms = [...new Set(vocabulary.numbersOf(text))];
  const changes = speaker !== 'assistant' && isChange(text);
  const isSubject = (term: number): boolean =>
    !ABSOLUTE.test(vocabulary.terms[term]) && !REPLYING.test(vocabulary.terms[term]);
  return { terms, subjects: changes || strength >= STRONG ? terms.filter(isSubject) : [], changes };
}

/** Each sentence's strength, with credit for its three rarest words. Small talk repeats itself in any language. */
function withRarity(strengths: readonly number[], read: readonly Reading[]): number[] {
  const holders = new Map<number, number>();
  for (const { terms } of read) for (const term of terms) holders.set(term, (holders.get(term) ?? 0) + 1);
  return strengths.map((strength, at) => {
    const counts = read[at].terms.map((term) => holders.get(term) ?? 1);
    const rarest = counts.sort((a, b) => a - b).slice(0, 3);
    const sum = rarest.reduce((total, count) => total + rarity(count, read.length), 0);
    return strength + (RARITY_WEIGHT * sum) / (3 * rarity(1, read.length));
  });
}

/** A sentence that takes back an earlier one ranks above it, so that a rule never outlives its withdrawal. */
function withChanges(values: readonly number[], sentences: readonly Candidate[], read: readonly Reading[]): number[] {
  const valueOfSubject = new Map<number, number>();
  return sentences.map(({ speaker, strength }, at) => {
    if (speaker === 'assistant') return values[at];
    const { terms, subjects, changes } = read[at];
    const changed = changes ? terms.reduce((most, term) => Math.max(most, valueOfSubject.get(term) ?? 0), 0) : 0;
    const value = Math.max(values[at], changed && changed + 0.001);
    if (strength >= STRONG || changed) {
      for (const term of subjects) valueOfSubject.set(term, Math.max(value, valueOfSubject.get(term) ?? 0));
    }
    return value;
  });
}

export class SentencePicker {
  readonly #vocabulary: Vocabulary;
  /** Every cut picks from nearly the same sentences, so each is read once. */
  readonly #readings = new WeakMap<Candidate, Reading>();

  constructor(vocabulary = new Vocabulary()) {
    this.#vocabulary = vocabulary;
  }

  #read(sentence: Candidate): Reading {
    const reading = this.#readings.get(sentence) ?? readingOf(sentence, this.#vocabulary);
    this.#readings.set(sentence, reading);
    return reading;
  }

  /**
   * The best of `sentences` that fit in `tokens`, in their order. Of equal ones the later is taken. None is taken twice,
   * nor any that ranks below `least`.
   */
  pick<Sentence extends Candidate>(
    sentences: readonly Sentence[],
    tokens: number,
    priceOf: (sentence: Sentence) => number,
    least = 0,
  ): Sentence[] {
    const read = sentences.map((sentence) => this.#read(sentence));
    const strengths = sentences.map(({ strength }) => strength);
    const values = withChanges(withRarity(strengths, read), sentences, read);
    const byValue = (a: number, b: number): number => values[b] - values[a] || b - a;

    // Each ordinary sentence of a message lowers the next, so that no paste takes over.
    const taken = new Map<number, number>();
    const order = [...sentences.keys()].sort(byValue);
    for (const at of order.filter((each) => values[each] < STRONG && sentences[each].index >= 0)) {
      const rank = taken.get(sentences[at].index) ?? 0;
      taken.set(sentences[at].index, rank + 1);
      values[at] /= 1 + rank / 4;
    }

    const picked = new Map<string, Sentence>();
    let left = tokens;
    for (const at of order.sort(byValue)) {
      if (left < SHORTEST || values[at] < least) break;
      const sentence = sentences[at];
      const price = picked.has(sentence.text) ? Number.POSITIVE_INFINITY : priceOf(sentence);
      if (price > left) continue;
      picked.set(sentence.text, sentence);
      left -= price;
    }
    return sentences.filter((sentence) => picked.get(sentence.text) === sentence);
  }
}
