// Turns `'auto'` or a share of the window into tokens. A budget that moves also moves every past cut, which misses the
// prompt cache, so the result depends on nothing that grows with the conversation, and on the rest only in large steps.
import type { Model } from './model.ts';

export type Budget = number | 'auto' | `${number}%`;

export interface RequestSizes {
  /** The tokens of system text and tools, which no cut can remove. */
  readonly fixedTokens: number;
  /** The longest reply that the request allows, if it says. */
  readonly maxReply?: number;
}

/** The share of a limit that is used, since most counts are estimates. */
const MARGIN = 0.95;
const FIXED_STEP = 16_384;
/** However cheap a cut is, it loses detail. While the cache is warm, a shorter history than this is left alone. */
const LEAST_HISTORY = 120_000;
/** About what an automatic cut leaves besides the text that always stays. */
const KEPT = 26_000;
/** To stay under a price step, the history may be held to as little as this. */
const LEAST_HISTORY_UNDER_SURCHARGE = 48_000;

/** What decides whether a cut pays. */
export interface Pricing {
  /** What it costs to read a token from the cache and to write one to it, as multiples of ordinary input. */
  readonly read: number;
  readonly write: number;
  readonly leastHistory: number;
}

/**
 * `modelTokens` is how many of the model's tokens each counted token stands for. Claude's agents mostly buy the cache's
 * long lifetime, so that is assumed unless the conversation is known to use the brief one.
 */
export function pricingOf({ cache, family }: Model, modelTokens: number, isCacheBrief = false): Pricing {
  const write = family === 'claude' && !isCacheBrief ? cache.longWrite : cache.write;
  return { read: cache.read, write, leastHistory: Math.round(LEAST_HISTORY / modelTokens) };
}

/** The request's limit on its reply. One that takes up nearly all the window means "no limit". */
function replyAskedFor({ window }: Model, maxReply = 0): number {
  return maxReply < window * 0.9 ? maxReply : 0;
}

/** The most input that leaves `usualReply` free, or the reply that the request allows if that is longer. */
function largestInput(model: Model, usualReply: number, maxReply?: number): number {
  const asked = replyAskedFor(model, maxReply);
  const step = model.window / 16;
  return Math.min(model.maxInput, model.window - (asked > usualReply ? Math.ceil(asked / step) * step : usualReply));
}

function automaticBudget(model: Model, { fixedTokens, maxReply }: RequestSizes): number {
  const step = Math.min(FIXED_STEP, model.window / 8);
  const fixed = Math.max(1, Math.ceil(fixedTokens / step)) * step;
  // Where the fixed part takes much of the window, the history and the reply share the rest.
  const usualReply = Math.min(model.replyTokens, Math.max(step / 2, (model.window - fixed) / 2));
  // It needs no margin: a request that passes it is only dearer, and a cut below it would have saved nothing yet.
  const beforeSurcharge = model.surcharge?.above ?? 0;
  return Math.min(
    largestInput(model, usualReply, maxReply) * MARGIN,
    beforeSurcharge - fixed >= LEAST_HISTORY_UNDER_SURCHARGE ? beforeSurcharge : Number.POSITIVE_INFINITY,
  );
}

/** The default of the `keep` option under an automatic budget, whose cuts go deep so that they come seldom. */
export const automaticKeep = (budget: number): number => Math.min(0.5, KEPT / Math.min(budget, LEAST_HISTORY));

/** In the model's own tokens. */
export function budgetInTokens(budget: Exclude<Budget, number>, model: Model, sizes: RequestSizes): number {
  if (budget === 'auto') return automaticBudget(model, sizes);
  return Math.min((model.window * Number.parseFloat(budget)) / 100, largestInput(model, 0, sizes.maxReply));
}
