// Replays conversations at a range of budgets, and picks one.
import { type Replay, type ReplayOptions, replay } from './replay.ts';
import { addTotals, billShare, type Totals } from './totals.ts';

const BUDGETS = [16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768].map((thousands) => thousands * 1000);
/** A larger budget keeps more, so it is preferred as long as it gives this share of the best saving. */
const ENOUGH_OF_BEST = 0.75;
/** A saving of less than this share of the bill is not worth losing any history for. */
const LEAST_SAVING = 0.05;
/** A conversation counts as dearer from this share of the client's own bill. */
const DEARER = 1.05;

type SweptBudget = number | 'auto';

/** One conversation's totals at each budget that comes before its client's limit and its model's. */
export type BudgetTotals = ReadonlyMap<SweptBudget, Totals>;

export interface SweepRow {
  readonly budget: SweptBudget;
  readonly totals: Totals;
  /** How many conversations cost over 5% more than from the client alone. */
  readonly dearer: number;
}

export interface Sweep {
  readonly rows: readonly SweepRow[];
  readonly recommended: SweptBudget;
}

export function replayAtEachBudget(
  request: unknown,
  options: ReplayOptions,
  onProgress?: (budgetsDone: number, budgets: number) => void,
): { readonly automatic: Replay; readonly totals: BudgetTotals } {
  const automatic = replay(request, { ...options, budget: 'auto' });
  const { model, clientLimit } = automatic;
  const budgets = BUDGETS.filter((budget) => budget <= Math.min(clientLimit, model.window - model.replyTokens));
  const totals = new Map<SweptBudget, Totals>();
  let last: Totals | undefined;
  for (const [done, budget] of budgets.entries()) {
    onProgress?.(done, budgets.length);
    // Once a budget holds the whole conversation, every larger one gives the same.
    if (!last || last.cuts + last.overBudget > 0) last = replay(request, { ...options, budget }).totals;
    totals.set(budget, last);
  }
  return { automatic, totals: totals.set('auto', automatic.totals) };
}

function recommend(rows: readonly SweepRow[]): SweptBudget {
  const fixed = rows.filter(({ budget }) => budget !== 'auto');
  // Lossless edits save something at any budget, which is no reason to cut.
  const uncutShare = Math.min(1, ...fixed.filter(({ totals }) => !totals.cuts).map(({ totals }) => billShare(totals)));
  const saving = ({ totals }: SweepRow): number => uncutShare - billShare(totals);
  const leastOver = Math.min(...fixed.map(({ totals }) => totals.overBudget));
  const workable = fixed.filter(({ totals }) => totals.overBudget === leastOver);
  const best = Math.max(0, ...workable.map(saving));
  // The automatic budget comes last, so it is chosen wherever it saves enough.
  const candidates = rows.filter((row) => row.budget === 'auto' || workable.includes(row));
  return (best >= LEAST_SAVING && candidates.findLast((row) => saving(row) >= best * ENOUGH_OF_BEST)?.budget) || 'auto';
}

/** Adds up conversations at the budgets that all of them were replayed at, up to the first that cuts none. */
export function sweepOf(conversations: readonly BudgetTotals[]): Sweep {
  const rowAt = (budget: SweptBudget): SweepRow[] => {
    const each = conversations.flatMap((totals) => totals.get(budget) ?? []);
    const dearer = each.filter((totals) => billShare(totals) > DEARER).length;
    return each.length === conversations.length ? [{ budget, totals: addTotals(each), dearer }] : [];
  };
  const fixed = BUDGETS.flatMap(rowAt);
  const firstUncut = fixed.findIndex(({ totals }) => totals.cuts + totals.overBudget === 0);
  const rows = [...fixed.slice(0, firstUncut + 1 || undefined), ...rowAt('auto')];
  return { rows, recommended: recommend(rows) };
}
