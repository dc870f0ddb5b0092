// Salience is how likely a piece of the history is to be needed next. It ranks everything that a cut may keep: whole
// results and replies, and each entry, passage and name of the ledger.
import type { Weights } from '../history/context.ts';
import type { Text } from '../history/text.ts';
import type { Kernels } from '../kernels/engines.ts';
import type { NameTable } from './name-table.ts';
import { relevances } from './relevance.ts';

/** Four signals, each between 0 and 1. */
export interface Signals {
  /** How lately it came up. */
  readonly recency: number;
  /** How well its words match the goal. */
  readonly relevance: number;
  /** How many of its names the model went on to use. */
  readonly utility: number;
  /** How much of it something later says again. */
  readonly redundancy: number;
}

export interface Salience extends Signals {
  readonly score: number;
}

/** A text to rank. */
export interface Item {
  readonly text: Text;
  /** Its size, if that has been counted already. */
  readonly tokens?: number;
  /** The message in which it last came up. */
  readonly message: number;
  readonly redundancy?: number;
  /** The model wrote it, so its own mention of a name is no use of that name. */
  readonly fromModel?: boolean;
  /** Set where utility is known, and not to be measured. */
  readonly utility?: number;
}

/** The moment as of which items are ranked. */
export interface Moment {
  /** The last message. */
  readonly now: number;
  /** What the conversation is about at that point. */
  readonly goal: readonly Text[];
  readonly names: NameTable;
  readonly halfLife: number;
  readonly weights: Weights;
  readonly kernels: Kernels;
}

/** How many names, found in no other text, make for a utility of one half. */
const TELLING_NAMES = 2;
export const CHARACTERS_PER_TOKEN = 4;

export const recencyOf = (message: number, { now, halfLife }: Moment): number => 0.5 ** ((now - message) / halfLife);

export const scoreOf = (signals: Signals, weights: Weights): number =>
  weights.recency * signals.recency +
  weights.relevance * signals.relevance +
  weights.utility * signals.utility -
  weights.redundancy * signals.redundancy;

/** A name counts by its rarity: one that is everywhere says nothing of where the model took it from. */
function utilityOf({ text, message, fromModel }: Item, table: NameTable): number {
  const { names } = text.scan;
  let reused = 0;
  for (let i = 0; i < names.length; i += 3) {
    const row = table.find(names[i]);
    if (row < 0 || table.lastUsed(row) <= message) continue;
    const sources = table.timesSeen(row) - (fromModel ? 1 : table.timesUsed(row));
    reused += 1 / Math.max(1, sources * sources);
  }
  return reused / (reused + TELLING_NAMES);
}

/** The salience of each item. Relevance is relative to the best match among them. */
export function saliences(items: readonly Item[], moment: Moment): Salience[] {
  const matches = relevances(
    items.map(({ text }) => text),
    items.map(({ text, tokens }) => tokens ?? text.value.length / CHARACTERS_PER_TOKEN),
    moment.goal,
    moment.kernels,
  );
  return items.map((item, at) => {
    const salience = {
      score: 0,
      recency: recencyOf(item.message, moment),
      relevance: matches[at],
      utility: item.utility ?? utilityOf(item, moment.names),
      redundancy: item.redundancy ?? 0,
    };
    salience.score = scoreOf(salience, moment.weights);
    return salience;
  });
}
