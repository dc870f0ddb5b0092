// All that happens before a view is handed out for a request to the model.
import { searchFor } from './chat-memory.ts';
import { type AutoCompacted, autoCompact } from './compaction/auto-compact.ts';
import type { CompactionContext } from './compaction/context.ts';
import { afterHandingOut, viewId } from './log/unanswered.ts';

/** Compacts the view if it is near the budget, adds chat memory's quotes, and notes that a reply is awaited. */
export async function prepareView(context: CompactionContext): Promise<AutoCompacted> {
  const { log } = context;
  let outcome = await autoCompact(context);
  async function compactFrom(threshold: number): Promise<void> {
    const { compactions, error, ...latest } = await autoCompact(context, threshold);
    outcome = { ...latest, compactions: [...outcome.compactions, ...compactions], error: error ?? outcome.error };
  }

  const search = context.recall === false ? undefined : await searchFor(context, outcome.snapshot);
  const wanted = search && !outcome.compactions.length ? search.tokensWanted(outcome.snapshot) : 0;
  if (wanted) await compactFrom(1 - wanted / outcome.snapshot.budget);
  // The quotes fit the budget, so this reads the view again and compacts only if other messages have come meanwhile.
  if (await search?.record(outcome.snapshot)) await compactFrom(1);

  const { state, view, counter } = outcome.snapshot;
  if (view.model === undefined || counter.model.bindsThinking) {
    await log.update((now) =>
      now.id === state.id ? { events: [], unanswered: afterHandingOut(now, viewId(state)) } : [],
    );
  }
  return outcome;
}
