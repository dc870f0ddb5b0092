// Salience is how likely a piece of the history is to be needed next. It ranks what a cut may quote or keep.
import type { Block } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import type { Text } from '../history/text.ts';
import type { Moment } from './moment.ts';
import { redundancies } from './redundancy.ts';
import { relevances } from './relevance.ts';
import { utilities } from './utility.ts';

/** Four signals, each between 0 and 1, and their weighted sum. */
export interface Salience {
  /** How lately it came up. */
  readonly recency: number;
  /** How well its words match the goal. */
  readonly relevance: number;
  /** How many of its names the model went on to use. */
  readonly utility: number;
  /** How much of it something later says again. */
  readonly redundancy: number;
  readonly score: number;
}

/** A text to rank. */
export interface Item {
  readonly text: Text;
  /** The message in which it last came up. */
  readonly message: number;
  /** Set where utility is known, and not to be measured. */
  readonly utility?: number;
}

/** A block as a text to rank. What the person and the system say is always of use. */
export const itemOf = ({ arrived, message, voice, part }: Block): Item => ({
  text: arrived.text,
  message,
  utility: voice === 'person' || part.kind === 'system' ? 1 : undefined,
});

export const recencyOf = (message: number, { now, halfLife }: Moment): number => {
  const halvings = (now - message) / halfLife;
  // Engines disagree on the last bits of a fractional power, so those are rounded off.
  return Math.fround(0.5 ** (halvings % 1)) * 0.5 ** Math.trunc(halvings);
};

/** The salience of each item. Relevance and rarity are relative to the others. */
export function saliences(items: readonly Item[], moment: Moment, context: Context, mayRepeat = true): Salience[] {
  const { weights, kernels } = context;
  const texts = items.map(({ text }) => text);
  const lengths = texts.map(({ value }) => value.length);
  const relevant = relevances(texts, lengths, moment.goal, kernels);
  const useful = utilities(items, moment.lastUses);
  const redundant = mayRepeat ? redundancies(items, context) : [];
  return items.map((item, at) => {
    const recency = recencyOf(item.message, moment);
    const [relevance, utility, redundancy] = [relevant[at], item.utility ?? useful[at], redundant[at] ?? 0];
    const score =
      weights.recency * recency +
      weights.relevance * relevance +
      weights.utility * utility -
      weights.redundancy * redundancy;
    return { recency, relevance, utility, redundancy, score };
  });
}

/** Even what has no salience is worth a little, so that its kind and size still decide among such things. */
export const worthOf = ({ score }: Salience): number => 0.05 + Math.max(0, score);
