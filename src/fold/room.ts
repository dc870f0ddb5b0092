// How the budget divides between the head and the history.
import type { Job } from './job.ts';

/** The note and one short exchange take this much, so a budget that leaves less can never be met. */
const LEAST_FIT = 256;
/** Where the budget cannot be met, the history gets as much as the whole budget, and at least this. */
const LEAST_WORKING_ROOM = 16_000;

export interface Room {
  /** The system text and tools outside the messages, with what an adapter adds. */
  readonly head: number;
  /** What the messages may take once they have been cut. */
  readonly available: number;
  /** What they may take until then. It is exact, so that a request that fits is never touched. */
  readonly uncut: number;
  /** The budget cannot be met, and the other figures go beyond it. */
  readonly isBeyondBudget: boolean;
}

/** The head, rounded up to about a hundredth of the budget, so that a timestamp in it seldom moves a cut. */
function roundedHead(head: number, system: number, budget: number): number {
  if (!Number.isFinite(budget)) return head;
  const step = 2 ** Math.max(0, Math.min(8, Math.floor(Math.log2(budget / 100))));
  return Math.ceil((head + system) / step) * step - system;
}

/** `system` and `pinned` are the tokens of the leading system messages and of the pins, which no cut removes. */
export function roomFor({ context, headTokens }: Job, system: number, pinned: number): Room {
  const { budget = Number.POSITIVE_INFINITY, reserve, ceiling = 0 } = context;
  const head = roundedHead(headTokens, system, budget) + reserve;
  const uncut = budget - headTokens;
  // Cutting to the floor at every request would miss the cache each time, and the request would still not fit.
  const working = Math.min(system + pinned + Math.max(budget, LEAST_WORKING_ROOM), ceiling - head);
  if (uncut - system - pinned < LEAST_FIT && working > uncut)
    return { head, available: working, uncut: working, isBeyondBudget: true };
  return { head, available: budget - head, uncut, isBeyondBudget: false };
}
