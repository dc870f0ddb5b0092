import type { Json } from '../../formats/format.ts';
import type { PassName, Report } from '../../report.ts';
import type { Entry } from '../log/events.ts';
import { bodyOf, isWhole, type Surface, summaryBehind } from '../view.ts';
import {
  baseOf,
  type CompactionContext,
  coreOptions,
  type Proposal,
  pinnedPositions,
  type Snapshot,
} from './context.ts';

export interface FoldOptions {
  readonly budget: number;
  readonly disable?: PassName[];
  /** The summary's note leaves the view too. The next summary still takes that summary in. */
  readonly dropsSummary?: boolean;
}

/** A fold is stored, and not worked out again on each read, so the view stays the same across options and releases. */
function storing(snapshot: Snapshot, entries: Entry[], tokensAfter: number, summary: string | undefined): Proposal {
  const { state, view, budget, tokens: tokensBefore } = snapshot;
  const end = state.length;
  const replacement = { end, budget, tokensBefore, tokensAfter, summary, entries };
  return { method: 'fold', state, end, base: summaryBehind(state, view), produce: async () => replacement };
}

/** Proposes a view that was reduced as it was read, just as it is. */
export function planReduction(snapshot: Snapshot): Proposal {
  const { view, tokens } = snapshot;
  return storing(
    snapshot,
    view.messages.map(({ entry }) => entry),
    tokens,
    view.replacement?.summary,
  );
}

/** A surface without the summary's note, which is the first message of ours in the user role that holds it. */
function withoutSummary(base: Surface): Surface {
  const summary = base.replacement?.summary;
  const at = base.messages.findIndex(({ index, parts }) => index < 0 && summary && parts[0]?.text.includes(summary));
  if (at < 0) return base;
  // One message from the model was put beside the note for its sake, or two if it stood between two of the user's.
  const isBeside = (position: number): boolean => base.messages[position]?.index < 0;
  const [from, count] = isBeside(at - 1) ? [at - 1, 2] : [at, isBeside(at + 1) ? 2 : 1];
  return { ...base, messages: base.messages.toSpliced(from, count), replacement: undefined };
}

/** Proposes the stateless fold as a compaction. `size` is how many characters it had to read. */
export async function planFold(
  context: CompactionContext,
  snapshot: Snapshot,
  { dropsSummary, ...given }: FoldOptions,
): Promise<{ proposal: Proposal; report: Report; size: number }> {
  const loaded = await baseOf(context, snapshot);
  const base = dropsSummary ? withoutSummary(loaded) : loaded;
  const notes = base.messages.flatMap(({ index, role }, position) => (index < 0 && role === 'user' ? position : []));
  const pins = [...notes, ...pinnedPositions(context, snapshot.state, base.messages)];
  // No earlier cut needs replaying, so one cut is made, with the whole view in sight. `prepare` adds chat memory itself.
  const options = { ...coreOptions(context, base), ...given, pins, since: base.messages.length, recall: false };
  const { body, report } = context.api.compact(bodyOf(base), options);
  const reduced = new Set(
    report.edits.flatMap(({ message, action }) => (action === 'added' || action === 'joined' ? [] : message)),
  );
  const entries = (body[base.listKey] as Json[]).map((message, position): Entry => {
    const source = base.messages[report.sources[position]];
    if (source.raw === message) return source.entry;
    if (source.index < 0) return { message };
    const whole = isWhole(source.entry) && !reduced.has(report.sources[position]);
    return { message, index: source.index, ...(whole && { whole }) };
  });
  const proposal = storing(snapshot, entries, report.tokensAfter, base.replacement?.summary);
  return { report, size: base.size, proposal };
}
