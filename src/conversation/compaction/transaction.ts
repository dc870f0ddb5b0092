// start → summarise → check → replace and end in one write → flush.
// Each check runs on the very state that its write is conditional on, so nothing can come between the two.
import { ContextfoldError } from '../../errors.ts';
import { runSummariser } from '../../summaries/check.ts';
import type { EventBody, Lease, Replacement, Stability } from '../log/events.ts';
import { isLive, withLease } from '../log/lease.ts';
import type { Log } from '../log/log.ts';
import { leastLength, messageId, type State } from '../log/state.ts';
import type { CompactionContext, Proposal } from './context.ts';

const TIMEOUT_MS = 300_000;

/** Whether what a proposal was made from still holds. */
function isStable({ state: before, method, end }: Proposal, now: State, stability: Stability): boolean {
  const upTo = stability === 'whole-surface' ? Math.max(before.length, now.length) : end;
  return (
    now.id === before.id &&
    now.replacement?.seq === before.replacement?.seq &&
    Math.min(before.length, now.length) >= Math.max(upTo, leastLength({ method, end, historyLength: before.length })) &&
    messageId(now, upTo - 1) === messageId(before, upTo - 1) &&
    now.pins.every((index) => index >= upTo || before.pins.includes(index)) &&
    (stability === 'selected-span' || now.request === before.request)
  );
}

function changed(): ContextfoldError {
  return new ContextfoldError('changed', 'the conversation changed under the compaction, which was dropped');
}

/** Whether a compaction failed only because another caller got there first. */
export const isLostRace = (error: unknown): boolean =>
  ContextfoldError.is(error) && (error.code === 'busy' || error.code === 'changed');

export function checkNotCancelled(signal: AbortSignal | undefined): void {
  if (signal?.aborted)
    throw new ContextfoldError('cancelled', 'the compaction was cancelled', { cause: signal.reason });
}

export async function checkNotBusy({ log, owner }: CompactionContext, state: State): Promise<void> {
  if (await isLive(log, state.compaction)) throw new ContextfoldError('busy', 'another compaction is running');
  if (owner.kind === 'manual' && (await isLive(log, state.turn))) {
    throw new ContextfoldError('busy', 'a turn is open, and a manual compaction waits for the conversation to be idle');
  }
}

/** The end of a start whose lease has lapsed, if there is one. */
export async function closeAbandoned(log: Log, { compaction }: State): Promise<EventBody[]> {
  if (!compaction || (await isLive(log, compaction))) return [];
  return [{ type: 'compaction/end', id: compaction.id, outcome: 'abandoned' }];
}

async function start(context: CompactionContext, proposal: Proposal, newLease: () => Lease): Promise<void> {
  const { log, owner, stability = 'selected-span' } = context;
  const { method, end } = proposal;
  const requestedBy = context.requestedBy ?? (owner.kind === 'manual' ? 'caller' : 'pressure');
  await log.update(async (state) => {
    checkNotCancelled(context.signal);
    await checkNotBusy(context, state);
    if (!isStable(proposal, state, stability)) throw changed();
    const claim = { type: 'compaction/start', ...newLease(), method, owner, requestedBy, stability, end } as const;
    return [...(await closeAbandoned(log, state)), claim];
  });
}

async function commit(
  context: CompactionContext,
  proposal: Proposal,
  id: string,
  replacement: Replacement,
): Promise<void> {
  try {
    await context.log.update((state) => {
      checkNotCancelled(context.signal);
      if (state.compaction?.id !== id || !isStable(proposal, state, state.compaction.stability)) throw changed();
      return [
        {
          type: 'compaction/replace',
          id,
          method: proposal.method,
          previous: state.replacement,
          previousRecalls: state.recalls,
          base: proposal.base,
          ...replacement,
        },
        { type: 'compaction/end', id, outcome: 'committed' },
      ];
    });
  } catch (error) {
    if (!ContextfoldError.is(error) || error.code !== 'persistence') throw error;
    throw new ContextfoldError('commit', 'the store failed to commit the compaction', { cause: error.cause });
  }
}

/** The one attempt to record a failure. If that fails too, the start stays in the log until its lease lapses. */
function recordFailure(log: Log, id: string, error: unknown): Promise<State | undefined> {
  const code = ContextfoldError.is(error) ? error.code : undefined;
  return log
    .update(({ compaction }) =>
      compaction?.id === id ? [{ type: 'compaction/end', id, outcome: 'failed', code }] : [],
    )
    .catch(() => undefined);
}

/** Runs a proposal. When it throws anything but a failed flush, the view is as it was. */
export async function transact(context: CompactionContext, proposal: Proposal): Promise<Replacement> {
  const committed = await withLease(context.log, context.leaseMs, async (id, newLease) => {
    let replacement: Replacement | undefined;
    try {
      await start(context, proposal, newLease);
      replacement = await runSummariser(context.timeoutMs ?? TIMEOUT_MS, context.signal, proposal.produce).catch(
        (error) => {
          checkNotCancelled(context.signal);
          throw error;
        },
      );
      await commit(context, proposal, id, replacement);
    } catch (error) {
      // A store can report failure for a write that went through, be it the start or the commit.
      const state = await recordFailure(context.log, id, error);
      if (!replacement || state?.replacement?.id !== id) throw error;
    }
    return replacement;
  });
  if (context.flush) await context.log.flush();
  return committed;
}
