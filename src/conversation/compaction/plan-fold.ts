// Compactions that ask no summariser.
import { summaryBlock } from '../../summaries/note.ts';
import { loadSource, type Surface, summaryBehind } from '../view.ts';
import { type CompactionContext, type Proposal, type Snapshot, sizeLimit } from './context.ts';
import { type Cut, type CutOptions, cutOf, fitsGently, hasRoomForSummary } from './cut.ts';
import { loadOriginals, summaryAsOf } from './originals.ts';
import { replacementFor } from './replacement.ts';

/** A summary counts a little differently inside the note than on its own. */
const SUMMARY_SLACK = 8;

export interface PlannedFold {
  readonly proposal: Proposal;
  readonly cut: Cut;
}

/** A fold is stored, and not worked out again on each read, so the view stays the same across options and releases. */
function storing(snapshot: Snapshot, outcome: Omit<Cut, 'report'>, summary: string | undefined): Proposal {
  const { state, view } = snapshot;
  const replacement = replacementFor(snapshot, outcome, state.length, summary);
  const base = summaryBehind(state, view);
  return { method: 'fold', state, end: state.length, base, produce: async () => replacement };
}

function foldOf(
  context: CompactionContext,
  snapshot: Snapshot,
  source: Surface,
  options: CutOptions,
  summary?: string,
): PlannedFold {
  const block = summary && summaryBlock(summary);
  const shown = block && { summary: { block, reserve: snapshot.counter.text(block) + SUMMARY_SLACK } };
  const cut = cutOf(context, snapshot, source, { ...options, ...shown });
  return { cut, proposal: storing(snapshot, cut, cut.report.cuts.length ? summary : source.replacement?.summary) };
}

/** Proposes a view that was reduced as it was read, just as it is. */
export function planReduction(snapshot: Snapshot): Proposal {
  const { view, tokens } = snapshot;
  const entries = view.messages.map(({ entry }) => entry);
  return storing(snapshot, { entries, tokens, pinned: view.replacement?.pinned ?? [] }, view.replacement?.summary);
}

/** Proposes the view without chat memory's quotes and with shorter tool results. All that anyone said stays. */
export async function planShrink(context: CompactionContext, snapshot: Snapshot, budget: number): Promise<PlannedFold> {
  const { state, view } = snapshot;
  const source = await loadSource(context.log, state, view, view.replacement, sizeLimit(context, state));
  const disable: CutOptions['disable'] = ['whole-exchanges', 'old-turns', 'old-narration', 'long-requests'];
  return foldOf(context, snapshot, source, { budget, disable }, view.replacement?.summary);
}

/** Proposes a cut of the originals. The latest summary stays in the view if there is room for it, and in the log if not. */
export async function planFold(
  context: CompactionContext,
  snapshot: Snapshot,
  options: CutOptions,
): Promise<PlannedFold> {
  const source = await loadOriginals(context, snapshot);
  const latest = await summaryAsOf(context.log, snapshot.view.replacement);
  const planned = foldOf(context, snapshot, source, options, latest?.summary);
  const hasRoom = fitsGently(planned.cut) && hasRoomForSummary(planned.cut.tokens, options.budget);
  return !latest || hasRoom ? planned : foldOf(context, snapshot, source, options);
}
