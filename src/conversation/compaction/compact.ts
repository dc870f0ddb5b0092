// The compactions that a caller asks for.
import type { Floor } from '../../report.ts';
import { mustExist } from '../log/state.ts';
import { type CompactionContext, type Proposal, type Snapshot, takeSnapshot } from './context.ts';
import { planFold, planReduction } from './plan-fold.ts';
import { planSummary } from './plan-summary.ts';
import { checkNotBusy, checkNotCancelled, closeAbandoned, isLostRace, transact } from './transaction.ts';

export interface CompactionResult {
  /** False when there was nothing to gain, in which case nothing was written. */
  readonly compacted: boolean;
  /** The size of the view as the compaction found and left it. Messages that arrived meanwhile are not counted. */
  readonly tokensBefore: number;
  readonly tokensAfter: number;
  readonly fits: boolean;
  /** Present when `fits` is false. */
  readonly floor?: Floor;
  readonly summary?: string;
}

/** A summary, or a fold where the budget has no room for one. */
async function plan(context: CompactionContext, snapshot: Snapshot): Promise<{ proposal?: Proposal; floor?: Floor }> {
  const { view, tokens, budget } = snapshot;
  const summary = await planSummary(context, snapshot);
  if (summary.proposal && summary.tokensAfter <= budget) return summary;
  // A view that is too large in bytes is compacted even if its tokens leave nothing to gain.
  const reduction = view.isReduced ? planReduction(snapshot) : undefined;
  if (tokens <= budget || view.serverHeld) return { proposal: reduction, floor: summary.floor };
  const { proposal, cut } = await planFold(context, snapshot, { budget });
  return { proposal: cut.tokens < tokens ? proposal : reduction, floor: cut.report.floor };
}

/** A manual compaction: one summary, whatever the pressure. */
export async function compactNow(context: CompactionContext): Promise<CompactionResult> {
  const { log } = context;
  checkNotCancelled(context.signal);
  await log.update((state) => closeAbandoned(log, state));
  const { snapshot, proposal, floor } = await log.read(async (state) => {
    await checkNotBusy(context, mustExist(state));
    const snapshot = await takeSnapshot(context, state);
    return { snapshot, ...(await plan(context, snapshot)) };
  });
  const done = proposal && (await transact(context, proposal));
  const tokensAfter = done?.tokensAfter ?? snapshot.tokens;
  const fits = tokensAfter <= snapshot.budget;
  return {
    compacted: done !== undefined,
    tokensBefore: snapshot.tokens,
    tokensAfter,
    fits,
    ...(!fits && floor && { floor }),
    ...(done && { summary: done.summary }),
  };
}

/** Cuts the originals anew, so that the view has all that is pinned. While others are at work, `prepare` does it. */
export async function bringBackPins(context: CompactionContext): Promise<void> {
  try {
    const { proposal } = await context.log.read(async (state) => {
      await checkNotBusy(context, mustExist(state));
      const snapshot = await takeSnapshot(context, state);
      return planFold(context, snapshot, { budget: snapshot.budget, isForced: true });
    });
    await transact(context, proposal);
  } catch (error) {
    if (!isLostRace(error)) throw error;
  }
}
