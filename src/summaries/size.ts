// How large an adapter's summary is. All figures are in the tokens that the budget is counted in.

const SHARE = 0.05;
const LARGEST = 3000;
/** A small budget gives up more than the usual share, up to `MOST_SHARE`, to reach a size that is still of use. */
const USEFUL = 300;
const MOST_SHARE = 0.12;
/** The label and the fence around a summary, for the models that count them highest. */
const FRAME = 140;
/** A low pace for a large model, which leaves it time to start and to think. */
const TOKENS_PER_SECOND = 35;

/** The tokens that a cut leaves free for a summary with its label. The summariser is asked to stay within them. */
export function summaryReserve(budget: number): number {
  return FRAME + Math.floor(Math.min(LARGEST, Math.max(budget * SHARE, Math.min(USEFUL, budget * MOST_SHARE))));
}

/** The longest summary that a model can be expected to finish in this time. */
export const tokensWithin = (ms: number): number => Math.max(USEFUL, (ms / 1000) * TOKENS_PER_SECOND);
