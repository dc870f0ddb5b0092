// How large an adapter's summary is. All figures are in the tokens that the budget is counted in.

const SHARE = 0.05;
const LARGEST = 3000;
/** A small budget gives up more than the usual share, up to `MOST_SHARE`, to reach a size that is still of use. */
const USEFUL = 300;
const MOST_SHARE = 0.12;
/** The label and the fence around a summary, for the models that count them highest. */
const FRAME = 140;

/** The tokens that a cut leaves free for a summary with its label. The summariser is asked to stay within them. */
export function summaryReserve(budget: number): number {
  return FRAME + Math.floor(Math.min(LARGEST, Math.max(budget * SHARE, Math.min(USEFUL, budget * MOST_SHARE))));
}
