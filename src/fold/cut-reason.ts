// Whether a cut comes at a request, and why. Sizes are in tokens, and prices in tokens of ordinary input.
import type { Pricing } from '../models/budget.ts';

export type CutReason = 'asked' | 'cold' | 'cost' | 'window';

export interface Sizes {
  /** The history as it would be sent without a cut. */
  readonly history: number;
  /** What a cut would leave of it. */
  readonly left: number;
  /** What a cut would add to this request's bill while the cache is warm. */
  readonly price: number;
  /** What reading the history beyond `left` has cost since the last cut. */
  readonly reads: number;
  /** What cuts may cost before the conversation is too much dearer than it would have been without any. */
  readonly credit: number;
  readonly isAsked: boolean;
  /** Whether the provider's cache has certainly expired. */
  readonly isCold: boolean;
}

export interface Limits {
  /** The longest history that fits. */
  readonly longest: number;
  /** Without it, no cut is made for the sake of the bill. */
  readonly pricing: Pricing | undefined;
}

/** Even a free cut loses detail, so one for the bill's sake must leave no more than this share of the history. */
const MOST_LEFT = 0.75;

export function cutReason(sizes: Sizes, { longest, pricing }: Limits): CutReason | undefined {
  const { history, left, price, reads, credit } = sizes;
  if (sizes.isAsked) return 'asked';
  const isWorthIt = pricing !== undefined && left <= MOST_LEFT * history;
  if (isWorthIt && sizes.isCold) return 'cold';
  if (history > longest) return 'window';
  // Nobody knows how long a conversation will go on. The best guess at the reads to come is the reads so far.
  if (isWorthIt && history >= pricing.leastHistory && reads > price && credit >= price) return 'cost';
  return undefined;
}
