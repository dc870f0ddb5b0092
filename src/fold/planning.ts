import type { Job } from './job.ts';
import type { OldTurns } from './old-turns.ts';
import type { Plan } from './plan.ts';
import type { Protection } from './protect.ts';
import type { FoldState } from './state.ts';

/** What each step of planning a cut is given. All sizes are in tokens. */
export interface Planning {
  readonly job: Job;
  readonly state: FoldState;
  readonly protection: Protection;
  readonly plan: Plan;
  readonly old: OldTurns;
  /** What the window may have at all. */
  readonly available: number;
  /** The most that a plan grows to by choice. Beyond it, the next request would only be cut again. */
  readonly limit: number;
  /** What the cut has to give beyond the protected text, and the size that it aims at with that, ledger included. */
  readonly free: number;
  readonly target: number;
  /** The least that the ledger will get. It is 0 once the ledger has its tokens. */
  readonly leastLedger: number;
}

/** A step of planning adds to the plan what it can afford. */
export type Keep = (planning: Planning) => void;

/** The size up to which a step may take the plan, given its share of the free tokens. */
export const sizeAfter = ({ plan, free, limit }: Planning, share: number): number =>
  Math.min(limit, plan.tokens + share * free);
