// The one choice of which sentences outlive their turns, for chat memory and for the extractive summariser.
import { rarity } from './bm25.ts';
import type { Quote } from './chat-index.ts';
import { ABSOLUTE, REPLYING } from './cues.ts';
import { isChange, STRONG } from './lasting.ts';
import { termsOf } from './terms.ts';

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
  readonly terms: readonly string[];
  /** The terms that say what a rule is about. */
  readonly subjects: readonly string[];
  readonly changes: boolean;
}

/** Every cut picks from nearly the same sentences, so each is read once. */
const readings = new WeakMap<Candidate, Reading>();

function readingOf(sentence: Candidate, stems: Map<string, string[]>): Reading {
  let reading = readings.get(sentence);
  if (!reading) {
    const terms = [...new Set(termsOf(sentence.text, stems))];
    const changes = sentence.speaker !== 'assistant' && isChange(sentence.text);
    const mayRule = changes || sentence.strength >= STRONG;
    const subjects = mayRule ? terms.filter((term) => !ABSOLUTE.test(term) && !REPLYING.test(term)) : [];
    reading = { terms, subjects, changes };
    readings.set(sentence, reading);
  }
  return reading;
}

function fewestThree(counts: readonly number[]): number[] {
  const fewest: number[] = [];
  for (const count of counts) {
    let at = fewest.length;
    for (; at > 0 && fewest[at - 1] > count; at--) if (at < 3) fewest[at] = fewest[at - 1];
    if (at < 3) fewest[at] = count;
  }
  return fewest;
}

/** Each sentence's strength, with credit for its three rarest words. Small talk repeats itself in any language. */
function withRarity(strengths: readonly number[], read: readonly Reading[]): number[] {
  const holders = new Map<string, number>();
  for (const { terms } of read) for (const term of terms) holders.set(term, (holders.get(term) ?? 0) + 1);
  return strengths.map((strength, at) => {
    const sum = fewestThree(read[at].terms.map((term) => holders.get(term) ?? 1)).reduce(
      (total, count) => total + rarity(count, read.length),
      0,
    );
    return strength + (RARITY_WEIGHT * sum) / (3 * rarity(1, read.length));
  });
}

/** A sentence that takes back an earlier one ranks above it, so that a rule never outlives its withdrawal. */
function withChanges(values: readonly number[], sentences: readonly Candidate[], read: readonly Reading[]): number[] {
  const valueOfSubject = new Map<string, number>();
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

/**
 * The best of `sentences` that fit in `tokens`, in their order. Of equal ones the later is taken. None is taken twice,
 * nor any that ranks below `least`.
 */
export function pickSentences<Sentence extends Candidate>(
  sentences: readonly Sentence[],
  tokens: number,
  priceOf: (sentence: Sentence) => number,
  least = 0,
): Sentence[] {
  const stems = new Map<string, string[]>();
  const read = sentences.map((sentence) => readingOf(sentence, stems));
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
