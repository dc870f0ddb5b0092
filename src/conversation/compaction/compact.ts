import type { Floor } from '../../report.ts';
import { mustExist } from '../log/state.ts';
import { type CompactionContext, takeSnapshot } from './context.ts';
import { planReduction } from './plan-fold.ts';
import { planSummary } from './plan-summary.ts';
import { checkNotBusy, checkNotCancelled, closeAbandoned, transact } from './transaction.ts';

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

/** A manual compaction: one summary, whatever the pressure. */
export async function compactNow(context: CompactionContext): Promise<CompactionResult> {
  const { log } = context;
  checkNotCancelled(context.signal);
  await log.update((state) => closeAbandoned(log, state));
  const { snapshot, proposal, floor } = await log.read(async (state) => {
    await checkNotBusy(context, mustExist(state));
    const snapshot = await takeSnapshot(context, state);
    const { proposal, floor } = await planSummary(context, snapshot, 1);
    // A view that is too large in bytes is compacted even if its tokens leave nothing to summarise.
    return { snapshot, floor, proposal: proposal ?? (snapshot.view.isReduced ? planReduction(snapshot) : undefined) };
  });
  const done = proposal && (await transact(context, proposal));
  const tokensAfter = done?.tokensAfter ?? snapshot.tokens;
  const fits = tokensAfter <= snapshot.budget;
  return {
    compacted: done !== undefined,
    tokensBefore: snapshot.tokens,
    tokensAfter,
    fits,
    ...(!fits && { floor }),
    ...(done && { summary: done.summary }),
  };
}
