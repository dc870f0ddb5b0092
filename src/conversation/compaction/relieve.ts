// Automatic compaction. Each step runs at most once, and only if its plan shows a real gain, so it cannot loop.
// Where what must stay leaves little room, or none, folds bridge the time until a summary is worth its price.
import { ContextfoldError } from '../../errors.ts';
import type { Floor, Report } from '../../report.ts';
import { pause } from '../../summaries/abort.ts';
import { extractiveSummariser } from '../../summaries/extractive.ts';
import type { Method } from '../log/events.ts';
import { isLive } from '../log/lease.ts';
import { mustExist } from '../log/state.ts';
import { type Job, type Plan, type Snapshot, takeSnapshot } from './job.ts';
import { planFold } from './plan-fold.ts';
import { planSummary } from './plan-summary.ts';
import { checkNotCancelled, closeAbandoned, transact } from './transaction.ts';

const THRESHOLD = 0.9;
/** The fold is enough if it gets the view down to this share of the threshold. */
const FOLD_TARGET = 0.7;
/** A compaction costs the whole cache, so one that does not make the view fit must save this share of the budget. */
const LEAST_GAIN = 0.1;
/** Each fold reads every original since the last summary. Past this many characters, it is time for another. */
const LARGEST_FOLD = 8_000_000;
/** How often to start over after losing a race to another compaction, a rewind or an undo. */
const ATTEMPTS = 3;
const POLL_MS = 100;

export interface Relief {
  readonly snapshot: Snapshot;
  readonly compactions: readonly Method[];
  readonly floor?: Floor;
  readonly error?: ContextfoldError;
}

const fitsGently = ({ fits, edits }: Report): boolean => fits && edits.every(({ pass }) => pass !== 'last-resort');

/** The current view. One that is over budget cannot be sent, so it waits for any compaction that is under way. */
async function look(job: Job): Promise<Snapshot> {
  const { log, signal } = job;
  for (;;) {
    await log.update((state) => closeAbandoned(log, state));
    const snapshot = await log.read((state) => takeSnapshot(job, mustExist(state)));
    if (snapshot.tokens <= job.budget || !snapshot.state.compaction) return snapshot;
    do {
      await pause(POLL_MS, signal).catch(() => checkNotCancelled(signal));
    } while (await isLive(log, (await log.state()).compaction));
  }
}

/** Brings the view under the threshold if it can, trying the gentlest means first. */
export async function relieve(job: Job): Promise<Relief> {
  const { budget, threshold = THRESHOLD } = job;
  const leastGain = budget * LEAST_GAIN;
  const compactions: Method[] = [];
  let floor: Floor | undefined;
  let error: ContextfoldError | undefined;
  let isSummaryDue = false;
  checkNotCancelled(job.signal);
  let snapshot = await look(job);
  const isOver = (share: number): boolean => snapshot.tokens > budget * share;

  async function run(plan: Plan): Promise<void> {
    await transact(job, plan);
    compactions.push(plan.method);
    snapshot = await look(job);
  }

  /** Shrinks old results and narration in place. What would have to leave altogether is a summary's business. */
  async function shrink(): Promise<void> {
    const target = Math.ceil(budget * threshold * FOLD_TARGET);
    const { plan, report, size } = await planFold(job, snapshot, target, ['whole-exchanges', 'old-turns']);
    if (fitsGently(report) && size <= LARGEST_FOLD) await run(plan);
  }

  /** Makes the view fit by moving old exchanges into the ledger. The next summary still reads their originals. */
  async function bridge(): Promise<boolean> {
    const { plan, report, size } = await planFold(job, snapshot, budget, ['old-turns']);
    const isEnough = fitsGently(report) && size <= LARGEST_FOLD;
    if (isEnough) await run(plan);
    return isEnough;
  }

  async function summarise(summariser = job.summariser): Promise<void> {
    const { plan, isSubstantial, mayFit, ...planned } = await planSummary({ ...job, summariser }, snapshot, leastGain);
    floor = planned.floor;
    isSummaryDue = !plan && Boolean(isSubstantial);
    if (!plan) return;
    // A summary of little is written only when nothing else makes the view fit.
    if (!isSubstantial && (!isOver(1) || !mayFit || (await bridge()))) return;
    try {
      await run(plan);
    } catch (failure) {
      if (!ContextfoldError.is(failure) || failure.code !== 'summary') throw failure;
      error ??= failure;
      snapshot = await look(job);
    }
  }

  async function lastResort(): Promise<void> {
    const { plan, report } = await planFold(job, snapshot, budget, ['old-turns']);
    floor = report.floor ?? floor;
    // Folds that always came first would leave a summary nothing to save, and the originals behind them would pile up.
    if (report.fits || (!isSummaryDue && snapshot.tokens - report.tokensAfter >= leastGain)) await run(plan);
  }

  for (let attempt = 1; isOver(threshold) && !snapshot.state.compaction; attempt++) {
    try {
      const canFold = !snapshot.view.serverHeld;
      if (canFold) await shrink();
      // A summariser that has just failed is not asked again on every request, only once the view no longer fits.
      if (isOver(snapshot.state.summaryFailed ? 1 : threshold)) await summarise();
      if (error && isOver(1)) await summarise(extractiveSummariser);
      if (canFold && isOver(1)) await lastResort();
      break;
    } catch (failure) {
      const lostRace = ContextfoldError.is(failure) && (failure.code === 'busy' || failure.code === 'changed');
      if (!lostRace || attempt === ATTEMPTS) throw failure;
      snapshot = await look(job);
    }
  }
  return { snapshot, compactions, floor, error };
}
