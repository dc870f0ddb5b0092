// Turns `'auto'` or a share of the window into tokens. A budget that moves also moves every past cut, which misses the
// prompt cache, so the result depends on nothing that grows with the conversation, and on the rest only in large steps.
import type { Model } from './model.ts';

export type Budget = number | 'auto' | `${number}%`;

export interface RequestSizes {
  /** The tokens of system text and tools, which no cut can remove. */
  readonly fixedTokens: number;
  /** The longest reply that the request allows, if it says. */
  readonly maxReply?: number;
  /** The size at which the client compacts by itself, if it does. */
  readonly clientLimit?: number;
}

/** The share of a limit that is used, since most counts are estimates. */
const MARGIN = 0.95;
/** A client adds the reply and its tools' results to the usage that it was told of, so its limit needs more room. */
const CLIENT_MARGIN = 0.8;
const FIXED_STEP = 16_384;
/** However cheap a cut is, it loses detail. An automatic budget gives the history this much, where the window has it. */
const LEAST_HISTORY = 128_000;
/** To stay under a price step, the history may be held to as little as this. */
const LEAST_HISTORY_UNDER_SURCHARGE = 48_000;

/** What an agent's history typically grows by with each request, in o200k tokens. */
const GROWTH = 800;
/** The share of the history that a cut typically leaves, and so writes to the cache again. */
const LEFT_BY_CUT = 1 / 3;
/** The most that the first cut should add to the bill of a conversation that ends right after it. */
const ACCEPTED_LOSS = 0.05;

/**
 * The size of history from which a cut is a safe bet. A history that has grown to H has cost `write·H` to store and
 * `read·H²/(2·growth)` to read, and a cut costs `(write − read)·LEFT_BY_CUT·H`. This is the H at which the cut is
 * ACCEPTED_LOSS of the bill so far. Every later request then saves. Cheap reads and dear writes both put it off.
 */
function historyWorthCutting({ cache, family, tokenScale }: Model): number {
  // Claude's agents mostly buy the long lifetime. Following each request's markers would let the budget move.
  const write = family === 'claude' ? cache.longWrite : cache.write;
  const requests = (2 * (((write - cache.read) * LEFT_BY_CUT) / ACCEPTED_LOSS - write)) / cache.read;
  return Math.max(LEAST_HISTORY, requests * GROWTH * tokenScale || 0);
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

function automaticBudget(model: Model, { fixedTokens, maxReply, clientLimit }: RequestSizes): number {
  const step = Math.min(FIXED_STEP, model.window / 8);
  const fixed = Math.max(1, Math.ceil(fixedTokens / step)) * step;
  // Where the fixed part takes much of the window, the history and the reply share the rest.
  const usualReply = Math.min(model.replyTokens, Math.max(step / 2, (model.window - fixed) / 2));
  // It needs no margin: a request that passes it is only dearer, and a cut below it would have saved nothing yet.
  const beforeSurcharge = model.surcharge?.above ?? 0;
  return Math.min(
    largestInput(model, usualReply, maxReply) * MARGIN,
    (clientLimit ?? Number.POSITIVE_INFINITY) * CLIENT_MARGIN,
    Math.round((fixed + historyWorthCutting(model)) / 1000) * 1000,
    beforeSurcharge - fixed >= LEAST_HISTORY_UNDER_SURCHARGE ? beforeSurcharge : Number.POSITIVE_INFINITY,
  );
}

/**
 * The default of the `keep` option under an automatic budget. Such a budget is large so that cuts come late, and writing
 * half of it to the cache again would undo that. With the text that always stays, this leaves about LEFT_BY_CUT.
 */
export const automaticKeep = (budget: number): number => Math.min(0.5, Math.max(0.25, 32_000 / budget));

/** In the model's own tokens. */
export function budgetInTokens(budget: Exclude<Budget, number>, model: Model, sizes: RequestSizes): number {
  if (budget === 'auto') return automaticBudget(model, sizes);
  return Math.min((model.window * Number.parseFloat(budget)) / 100, largestInput(model, 0, sizes.maxReply));
}
