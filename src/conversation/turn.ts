import { withLease } from './log/lease.ts';
import type { Log } from './log/log.ts';
import { creation } from './log/state.ts';

export interface OpenTurn {
  readonly id: string;
  /** Aborted when the turn ends. */
  readonly signal: AbortSignal;
}

/** A new turn takes over from any that is open, so one that was left by a crash never holds up the next prompt. */
export async function runTurn<Result>(
  log: Log,
  leaseMs: number,
  work: (turn: OpenTurn) => Promise<Result>,
): Promise<Result> {
  return withLease(log, leaseMs, async (id, newLease) => {
    await log.update((state) => [
      ...creation(state),
      ...(state.turn ? [{ type: 'turn/end', id: state.turn.id } as const] : []),
      { type: 'turn/start', ...newLease() },
    ]);
    const ended = new AbortController();
    try {
      return await work({ id, signal: ended.signal });
    } finally {
      ended.abort();
      // If this write fails the lease lapses by itself, and the outcome of the work matters more to the caller.
      await log.update(({ turn }) => (turn?.id === id ? [{ type: 'turn/end', id }] : [])).catch(() => {});
    }
  });
}
