// start → summarise → check → replace and end in one write → flush.
// Each check runs on the very state that its write is conditional on, so nothing can come between the two.
import { ContextfoldError } from '../../errors.ts';
import { withDeadline } from '../../summaries/abort.ts';
import type { EventBody, Lease, Replacement, Stability } from '../log/events.ts';
import { isLive, withLease } from '../log/lease.ts';
import type { Log } from '../log/log.ts';
import { leastLength, messageId, type State } from '../log/state.ts';
import type { Job, Plan } from './job.ts';

const TIMEOUT_MS = 300_000;

/** Whether what a plan was made from still holds. */
function isStable({ state: before, method, end }: Plan, now: State, stability: Stability): boolean {
  const upTo = stability === 'whole-surface' ? Math.max(before.length, now.length) : end;
  return (
    now.id === before.id &&
    now.replacement?.seq === before.replacement?.seq &&
    Math.min(before.length, now.length) >= Math.max(upTo, leastLength(method, end)) &&
    messageId(now, upTo - 1) === messageId(before, upTo - 1) &&
    now.pins.every((index) => index >= upTo || before.pins.includes(index)) &&
    (stability === 'selected-span' || now.request === before.request)
  );
}

function changed(): ContextfoldError {
  return new ContextfoldError('changed', 'the conversation changed under the compaction, which was dropped');
}

export function checkNotCancelled(signal: AbortSignal | undefined): void {
  if (signal?.aborted)
    throw new ContextfoldError('cancelled', 'the compaction was cancelled', { cause: signal.reason });
}

export async function checkNotBusy({ log, owner }: Job, state: State): Promise<void> {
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

async function start(job: Job, plan: Plan, newLease: () => Lease): Promise<void> {
  const { log, owner, stability = 'selected-span' } = job;
  const { method, end } = plan;
  const requestedBy = job.requestedBy ?? (owner.kind === 'manual' ? 'caller' : 'pressure');
  await log.update(async (state) => {
    checkNotCancelled(job.signal);
    await checkNotBusy(job, state);
    if (!isStable(plan, state, stability)) throw changed();
    const claim = { type: 'compaction/start', ...newLease(), method, owner, requestedBy, stability, end } as const;
    return [...(await closeAbandoned(log, state)), claim];
  });
}

async function produce({ signal, timeoutMs = TIMEOUT_MS }: Job, plan: Plan): Promise<Replacement> {
  const tooSlow = (): Error => new ContextfoldError('summary', `the summariser did not finish in ${timeoutMs} ms`);
  try {
    return await withDeadline(timeoutMs, tooSlow, signal, plan.produce);
  } catch (cause) {
    checkNotCancelled(signal);
    if (ContextfoldError.is(cause) && cause.code === 'summary') throw cause;
    // What a summariser throws may quote the conversation, so it goes in the cause and not in the message.
    throw new ContextfoldError('summary', 'the summariser failed; the conversation is unchanged', { cause });
  }
}

async function commit(job: Job, plan: Plan, id: string, replacement: Replacement): Promise<void> {
  try {
    await job.log.update((state) => {
      checkNotCancelled(job.signal);
      if (state.compaction?.id !== id || !isStable(plan, state, state.compaction.stability)) throw changed();
      return [
        {
          type: 'compaction/replace',
          id,
          method: plan.method,
          previous: state.replacement,
          base: plan.base,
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

/** Runs a plan. When it throws anything but a failed flush, the view is as it was. */
export async function transact(job: Job, plan: Plan): Promise<Replacement> {
  const committed = await withLease(job.log, job.leaseMs, async (id, newLease) => {
    let replacement: Replacement | undefined;
    try {
      await start(job, plan, newLease);
      replacement = await produce(job, plan);
      await commit(job, plan, id, replacement);
    } catch (error) {
      // A store can report failure for a write that went through, be it the start or the commit.
      const state = await recordFailure(job.log, id, error);
      if (!replacement || state?.replacement?.id !== id) throw error;
    }
    return replacement;
  });
  if (job.flush) await job.log.flush();
  return committed;
}
