import type { Lease } from './events.ts';
import type { Log } from './log.ts';

export function newLease(log: Log, id: string, leaseMs: number): Lease {
  return { id, until: Date.now() + leaseMs, process: log.store.process };
}

/** Whether the holder of a lease may still be at work. */
export function isLive(log: Log, lease: Lease | null): boolean {
  return lease !== null && lease.until > Date.now() && lease.process === log.store.process;
}

/**
 * Renews a lease until the returned function is called. A lease only decides when others may take over: a holder that
 * has lost one cannot commit, so a renewal that fails or comes late costs at most the work in progress.
 */
export function keepAlive(log: Log, id: string, leaseMs: number): () => void {
  const timer = setInterval(() => {
    const renewal = log.update(({ turn, compaction }) =>
      turn?.id === id || compaction?.id === id ? [{ type: 'lease/renew', id, until: Date.now() + leaseMs }] : [],
    );
    renewal.catch(() => {});
  }, leaseMs / 3);
  return () => clearInterval(timer);
}
