// A lease is a claim in the log, on a turn or on a compaction, that others honour for as long as its holder is at work.
import type { Lease } from './events.ts';
import type { Log } from './log.ts';

/** Whether the holder of a lease may still be at work. */
export async function isLive({ store }: Log, lease: Lease | null): Promise<boolean> {
  if (lease === null || lease.until <= Date.now()) return false;
  if (lease.process !== store.process) return Boolean(lease.process && store.isRunning?.(lease.process));
  return lease.locked && store.locks ? store.locks.isHeld(lease.id) : true;
}

/**
 * Runs `work`, which writes the lease to the log, and renews the lease until it is done. A lease only decides when
 * others may take over: a holder that has lost one cannot commit, so a late renewal costs at most the work in progress.
 */
export async function withLease<Result>(
  log: Log,
  leaseMs: number,
  work: (id: string, newLease: () => Lease) => Promise<Result>,
): Promise<Result> {
  const { locks, process } = log.store;
  const id = crypto.randomUUID();
  const timer = setInterval(() => {
    const renewal = log.update(({ turn, compaction }) =>
      turn?.id === id || compaction?.id === id ? [{ type: 'lease/renew', id, until: Date.now() + leaseMs }] : [],
    );
    renewal.catch(() => {});
  }, leaseMs / 3);
  const run = (): Promise<Result> =>
    work(id, () => ({ id, until: Date.now() + leaseMs, process, ...(locks && { locked: true }) }));
  try {
    return await (locks ? locks.hold(id, run) : run());
  } finally {
    clearInterval(timer);
  }
}
