import type { Floor } from '../../report.ts';
import { mustExist } from '../log/state.ts';
import { type Job, takeSnapshot } from './job.ts';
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
export async function compactNow(job: Job): Promise<CompactionResult> {
  const { log, budget } = job;
  checkNotCancelled(job.signal);
  await log.update((state) => closeAbandoned(log, state));
  const { tokens, plan, floor } = await log.read(async (state) => {
    await checkNotBusy(job, mustExist(state));
    const snapshot = await takeSnapshot(job, state);
    return { tokens: snapshot.tokens, ...(await planSummary(job, snapshot, 1)) };
  });
  const done = plan && (await transact(job, plan));
  const tokensAfter = done?.tokensAfter ?? tokens;
  const fits = tokensAfter <= budget;
  return {
    compacted: done !== undefined,
    tokensBefore: tokens,
    tokensAfter,
    fits,
    ...(!fits && { floor }),
    ...(done && { summary: done.summary }),
  };
}
