import type { Replacement } from '../log/events.ts';
import type { Snapshot } from './context.ts';
import type { Cut } from './cut.ts';
import { sizeBehind } from './originals.ts';

/** The characters of the originals between the latest summary and the message `end`. */
export function unsummarisedSize({ view: { messages, replacement } }: Snapshot, end: number): number {
  const added = messages.filter(({ index }) => index >= (replacement?.end ?? 0) && index < end);
  return added.reduce((sum, { size }) => sum + size, replacement?.method === 'fold' ? sizeBehind(replacement) : 0);
}

/** A cut as the log records it. From `end` on, the cut must have left every message as it is. */
export function replacementFor(
  snapshot: Snapshot,
  { entries, tokens, pinned }: Omit<Cut, 'report'>,
  end: number,
  summary: string | undefined,
): Replacement {
  const { state, budget, usualBudget } = snapshot;
  return {
    end,
    budget,
    usualBudget,
    tokensBefore: snapshot.tokens,
    tokensAfter: tokens,
    summary,
    entries: entries.filter((entry) => typeof entry !== 'number' || entry < end),
    historyLength: state.length,
    size: unsummarisedSize(snapshot, end),
    pinned,
  };
}
