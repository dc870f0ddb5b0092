// Automatic compaction. Each step runs at most once, and only if its proposal shows a real gain, so it cannot loop.
// Where what must stay leaves few tokens free, or none, folds bridge the time until a summary is worth its price.
import { ContextfoldError } from '../../errors.ts';
import type { Floor, Report } from '../../report.ts';
import { pause } from '../../summaries/abort.ts';
import { extractiveSummariser } from '../../summaries/extractive.ts';
import type { Method } from '../log/events.ts';
import { isLive } from '../log/lease.ts';
import { mustExist } from '../log/state.ts';
import { type CompactionContext, type Proposal, type Snapshot, takeSnapshot } from './context.ts';
import { type FoldOptions, planFold, planReduction } from './plan-fold.ts';
import { planSummary } from './plan-summary.ts';
import { checkNotCancelled, closeAbandoned, transact } from './transaction.ts';

const THRESHOLD = 0.9;
/** The fold is enough if it gets the view down to this share of the threshold. */
const FOLD_TARGET = 0.7;
const QUOTED_FOLD_TARGET = 0.8;
/** A compaction costs the whole cache, so one that does not make the view fit must save this share of the budget. */
const LEAST_GAIN = 0.1;
/** Each fold reads every original since the last summary. Past this many characters, it is time for another. */
const LARGEST_FOLD = 8_000_000;
/** How often to start over after losing a race to another compaction, a rewind or an undo. */
const ATTEMPTS = 3;
const POLL_MS = 100;

/** The folds to try when nothing else has made the view fit, each giving up more than the one before. */
const LAST_RESORTS: readonly Omit<FoldOptions, 'budget'>[] = [{ disable: ['old-turns'] }, {}, { dropsSummary: true }];

export interface AutoCompacted {
  readonly snapshot: Snapshot;
  readonly compactions: readonly Method[];
  readonly floor?: Floor;
  readonly error?: ContextfoldError;
}

const fitsGently = ({ fits, edits }: Report): boolean => fits && edits.every(({ pass }) => pass !== 'last-resort');
const isLostRace = (error: unknown): boolean =>
  ContextfoldError.is(error) && (error.code === 'busy' || error.code === 'changed');

/**
 * The current view, within its size limit. One that is over that or over the budget cannot be sent, so it waits for any
 * compaction that is under way. What it commits is added to `compactions`.
 */
async function look(context: CompactionContext, compactions: Method[]): Promise<Snapshot> {
  const { log, signal } = context;
  for (;;) {
    await log.update((state) => closeAbandoned(log, state));
    const snapshot = await log.read((state) => takeSnapshot(context, mustExist(state)));
    const { state, view, tokens, budget } = snapshot;
    if (!view.isReduced && (tokens <= budget || !state.compaction)) return snapshot;
    try {
      if (!state.compaction) {
        await transact(context, planReduction(snapshot));
        compactions.push('fold');
        continue;
      }
    } catch (error) {
      if (!isLostRace(error)) throw error;
    }
    do {
      await pause(POLL_MS, signal).catch(() => checkNotCancelled(signal));
    } while (await isLive(log, (await log.state()).compaction));
  }
}

/** Brings the view under the threshold if it can, trying the gentlest means first. */
export async function autoCompact(context: CompactionContext): Promise<AutoCompacted> {
  const { threshold = THRESHOLD } = context;
  const compactions: Method[] = [];
  let floor: Floor | undefined;
  let error: ContextfoldError | undefined;
  let isSummaryDue = false;
  checkNotCancelled(context.signal);
  let snapshot = await look(context, compactions);
  const { budget } = snapshot;
  const leastGain = budget * LEAST_GAIN;
  const isOver = (share: number): boolean => snapshot.tokens > budget * share;

  async function run(proposal: Proposal): Promise<void> {
    await transact(context, proposal);
    compactions.push(proposal.method);
    snapshot = await look(context, compactions);
  }

  /** Runs a fold if that is enough without cutting what the model has yet to see. */
  async function foldGently(options: FoldOptions): Promise<boolean> {
    const { proposal, report, size } = await planFold(context, snapshot, options);
    const isEnough = fitsGently(report) && size <= LARGEST_FOLD;
    if (isEnough) await run(proposal);
    return isEnough;
  }

  /** Shrinks old results and narration in place. What would have to leave altogether is a summary's business. */
  function shrink(): Promise<boolean> {
    // A view that has filled up with chat memory's quotes, which every fold drops, is not worth a summary yet.
    const target = snapshot.view.recalled.length ? QUOTED_FOLD_TARGET : FOLD_TARGET;
    return foldGently({ budget: Math.ceil(budget * threshold * target), disable: ['whole-exchanges', 'old-turns'] });
  }

  /** Makes the view fit by moving old exchanges into the ledger. The next summary still reads their originals. */
  const bridge = (): Promise<boolean> => foldGently({ budget, disable: ['old-turns'] });

  async function summarise(summariser = context.summariser): Promise<void> {
    const planned = await planSummary({ ...context, summariser }, snapshot, leastGain);
    const { proposal, isSubstantial, mayFit } = planned;
    floor = planned.floor;
    isSummaryDue = !proposal && Boolean(isSubstantial);
    if (!proposal) return;
    // A summary of little is written only when nothing else makes the view fit.
    if (!isSubstantial && (!isOver(1) || !mayFit || (await bridge()))) return;
    try {
      await run(proposal);
    } catch (failure) {
      if (!ContextfoldError.is(failure) || failure.code !== 'summary') throw failure;
      error ??= failure;
      snapshot = await look(context, compactions);
    }
  }

  async function lastResort(): Promise<void> {
    let gentlest: Awaited<ReturnType<typeof planFold>> | undefined;
    for (const options of LAST_RESORTS) {
      const planned = await planFold(context, snapshot, { ...options, budget });
      if (planned.report.fits) return run(planned.proposal);
      floor = planned.report.floor;
      gentlest ??= planned;
    }
    // Folds that always came first would leave a summary nothing to save, and the originals behind them would pile up.
    if (gentlest && !isSummaryDue && snapshot.tokens - gentlest.report.tokensAfter >= leastGain) {
      await run(gentlest.proposal);
    }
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
      if (!isLostRace(failure) || attempt === ATTEMPTS) throw failure;
      snapshot = await look(context, compactions);
    }
  }
  return { snapshot, compactions, floor, error };
}
