// Automatic compaction. Each step runs at most once, and only if its proposal shows a real gain, so it cannot loop.
// Where what must stay leaves few tokens free, or none, folds bridge the time until a summary is worth its price.
import { ContextfoldError } from '../../errors.ts';
import type { Floor } from '../../report.ts';
import { pause } from '../../summaries/abort.ts';
import { extractiveSummariser } from '../../summaries/extractive.ts';
import type { Method } from '../log/events.ts';
import { isLive } from '../log/lease.ts';
import { mustExist } from '../log/state.ts';
import { type CompactionContext, type Proposal, type Snapshot, takeSnapshot } from './context.ts';
import { fitsGently, hasRoomForSummary } from './cut.ts';
import { lacksPin, summaryMessageIn, wasForLess, wasTight } from './originals.ts';
import { planFold, planReduction, planShrink } from './plan-fold.ts';
import { planSummary } from './plan-summary.ts';
import { unsummarisedSize } from './replacement.ts';
import { checkNotCancelled, closeAbandoned, isLostRace, transact } from './transaction.ts';

const THRESHOLD = 0.9;
/** Shrinking is enough if it gets the view down to this share of the threshold. */
const SHRINK_TARGET = 0.7;
const QUOTED_SHRINK_TARGET = 0.8;
/** A summary is worth its price once the messages that leave come to this share of the view that it leaves. */
const LEAST_LEAVING = 0.5;
/** A compaction costs the whole cache, so one that does not make the view fit must save this share of the budget. */
const LEAST_GAIN = 0.1;
/** Where the budget cannot be met, the view is cut only once it is this many times what the cut would leave. */
const ROOM_GROWTH = 1.25;
/** A cut reads every original since the last summary. Past this many characters, it is time for another. */
const MOST_UNSUMMARISED = 8_000_000;
/** How often to start over after losing a race to another compaction, a rewind or an undo. */
const ATTEMPTS = 3;
const POLL_MS = 100;

export interface AutoCompacted {
  readonly snapshot: Snapshot;
  readonly compactions: readonly Method[];
  readonly floor?: Floor;
  readonly error?: ContextfoldError;
}

/**
 * The current view, within its size limit. One that is over that or over the budget, or lacks a pin, cannot be sent, so
 * it waits for any compaction that is under way. What it commits is added to `compactions`.
 */
async function look(context: CompactionContext, compactions: Method[]): Promise<Snapshot> {
  const { log, signal } = context;
  for (;;) {
    await log.update((state) => closeAbandoned(log, state));
    const snapshot = await log.read((state) => takeSnapshot(context, mustExist(state)));
    const { state, view, tokens, budget } = snapshot;
    const canSend = tokens <= budget && !isPinMissing(snapshot);
    if (!view.isReduced && (canSend || !state.compaction)) return snapshot;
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

/** Whether the view was made for a smaller budget than it now has. */
const isRaised = ({ view, budget }: Snapshot): boolean =>
  view.replacement !== undefined && wasForLess(view.replacement, budget);

const isPinMissing = ({ state, view }: Snapshot): boolean =>
  view.replacement !== undefined && lacksPin(state, view.replacement);

const isSummaryOverdue = (snapshot: Snapshot): boolean =>
  unsummarisedSize(snapshot, snapshot.state.length) > MOST_UNSUMMARISED;

/**
 * Brings the view under the threshold if it can, trying the gentlest means first. `thisTime` is another threshold, for a
 * further round within one `prepare`.
 */
export async function autoCompact(context: CompactionContext, thisTime?: number): Promise<AutoCompacted> {
  const threshold = thisTime ?? context.threshold ?? THRESHOLD;
  const compactions: Method[] = [];
  let floor: Floor | undefined;
  let error: ContextfoldError | undefined;
  checkNotCancelled(context.signal);
  let snapshot = await look(context, compactions);
  const { budget } = snapshot;
  const isOver = (share: number): boolean => snapshot.tokens > budget * share;
  const shareOfThreshold = (share: number): number => Math.ceil(budget * threshold * share);
  const isGain = (tokens: number): boolean =>
    snapshot.tokens - tokens >= budget * LEAST_GAIN || (isOver(1) && tokens <= budget);

  async function run(proposal: Proposal): Promise<void> {
    await transact(context, proposal);
    compactions.push(proposal.method);
    snapshot = await look(context, compactions);
  }

  /** Brings back what has been pinned since it left, and what a raised budget has room for. */
  async function bringBack(): Promise<void> {
    if (isPinMissing(snapshot)) {
      await run((await planFold(context, snapshot, { budget, isForced: !isRaised(snapshot) })).proposal);
    } else if (isRaised(snapshot) && !isOver(threshold) && thisTime === undefined) {
      const { proposal, cut } = await planFold(context, snapshot, { budget: shareOfThreshold(1) });
      if (cut.tokens > snapshot.tokens && fitsGently(cut)) await run(proposal);
    }
  }

  /** Shortens old results in place, if that is enough. What would have to leave altogether is a summary's business. */
  async function shrink(): Promise<void> {
    const { view } = snapshot;
    // What a tight cut had no room for comes back only with a cut of the originals.
    const isTight = view.replacement !== undefined && wasTight(view.replacement);
    if (isTight || isSummaryOverdue(snapshot) || summaryMessageIn(view) >= 0) return;
    // A view that has filled up with chat memory's quotes, which every compaction drops, is not worth a summary yet.
    const target = view.recalls.length ? QUOTED_SHRINK_TARGET : SHRINK_TARGET;
    const { proposal, cut } = await planShrink(context, snapshot, shareOfThreshold(target));
    if (fitsGently(cut)) await run(proposal);
  }

  async function summarise(summariser = context.summariser): Promise<void> {
    const { proposal, tokensAfter, tokensLeaving, ...planned } = await planSummary(
      { ...context, summariser },
      snapshot,
    );
    floor = planned.floor;
    const isWorthIt =
      hasRoomForSummary(tokensAfter, budget) && isGain(tokensAfter) && tokensLeaving >= LEAST_LEAVING * tokensAfter;
    if (!proposal || !(isWorthIt || isSummaryOverdue(snapshot))) return;
    try {
      await run(proposal);
    } catch (failure) {
      if (!ContextfoldError.is(failure) || failure.code !== 'summary') throw failure;
      error ??= failure;
      snapshot = await look(context, compactions);
    }
  }

  /** Cuts with no new summary. The next one still reads the originals of what leaves here. */
  async function fold(): Promise<void> {
    const least = await planFold(context, snapshot, { budget });
    floor = least.cut.report.floor;
    // Cutting to the floor at every request would miss the cache each time, and the request would still not fit.
    const { proposal, cut } = floor ? await planFold(context, snapshot, { budget, leavesRoom: true }) : least;
    const leavesRoom = cut.tokens > least.cut.tokens;
    if (leavesRoom ? snapshot.tokens > cut.tokens * ROOM_GROWTH : isGain(cut.tokens)) await run(proposal);
  }

  for (let attempt = 1; !snapshot.state.compaction; attempt++) {
    try {
      const canFold = !snapshot.view.serverHeld;
      if (canFold) await bringBack();
      if (canFold && isOver(threshold)) await shrink();
      // A summariser that has just failed is not asked again on every request, only once the view no longer fits.
      if (isOver(snapshot.state.summaryFailed ? 1 : threshold)) await summarise();
      if (error && isOver(1)) await summarise(extractiveSummariser);
      if (canFold && isOver(1)) await fold();
      break;
    } catch (failure) {
      if (!isLostRace(failure) || attempt === ATTEMPTS) throw failure;
      snapshot = await look(context, compactions);
    }
  }
  return { snapshot, compactions, floor, error };
}
