// The one place at which a stored conversation asks what stays. The answer is a cut of the stateless `compact`.
import { compactWith } from '../../fold/compact.ts';
import type { Json } from '../../formats/format.ts';
import type { CompactOptions } from '../../options.ts';
import type { Report } from '../../report.ts';
import { summaryReserve } from '../../summaries/size.ts';
import type { Entry } from '../log/events.ts';
import { bodyOf, isWhole, type Surface } from '../view.ts';
import { type CompactionContext, coreOptions, pinnedPositions, type Snapshot } from './context.ts';

export interface CutOptions extends Pick<CompactOptions, 'disable' | 'keep'> {
  readonly budget: number;
  /** Cut even what fits the budget. */
  readonly isForced?: boolean;
  /** If the system text, tools and pins are over the budget by themselves, leave the rest some room beyond it. */
  readonly leavesRoom?: boolean;
  /** The labelled summary to go in the cut's note, and the tokens that the cut leaves free for it. */
  readonly summary?: { readonly block: string; readonly reserve: number };
}

export interface Cut {
  readonly report: Report;
  /** What the model would be sent in the place of the whole history, and its size. */
  readonly entries: readonly Entry[];
  readonly tokens: number;
  /** The indices of the messages that were kept because they are pinned. */
  readonly pinned: readonly number[];
}

/** Whether a cut fits without shortening a result that the model has yet to see. */
export const fitsGently = ({ report }: Cut): boolean =>
  report.fits && report.edits.every(({ pass }) => pass !== 'last-resort');

/** A summary yields to the person's own words, so a view of `tokens` shows one only if it leaves as much again free. */
export const hasRoomForSummary = (tokens: number, budget: number): boolean => tokens + summaryReserve(budget) <= budget;

export function cutOf(
  context: CompactionContext,
  { state }: Snapshot,
  source: Surface,
  { isForced, leavesRoom, summary, ...given }: CutOptions,
): Cut {
  const { length } = source.messages;
  const pins = pinnedPositions(context, state, source.messages);
  // No earlier cut needs replaying, so one cut is made, with all the messages in sight.
  const when = { since: length, ...(isForced && length > 0 && { cutAt: [length] }) };
  const options = { ...coreOptions(context, source), ...given, ...when, pins, recall: context.recall };
  const places = source.messages.map(({ index }) => index);
  const additions = { places, leavesRoom, ...(summary && { summary: summary.block, reserve: () => summary.reserve }) };
  const { body, report } = compactWith(context.tokenizer, bodyOf(source), options, additions);

  const shortened = new Set(
    report.edits.flatMap(({ message, action }) => (action === 'added' || action === 'joined' ? [] : message)),
  );
  const entries = (body[source.listKey] as Json[]).map((message, position): Entry => {
    const from = report.sources[position];
    const original = source.messages[from];
    if (original?.raw === message) return original.entry;
    if (!original || original.index < 0) return { message };
    const whole = isWhole(original.entry) && !shortened.has(from);
    return { message, index: original.index, ...(whole && { whole }) };
  });
  let tokens = report.tokensAfter;

  // The quotes for the person's new message are an event of their own, so that the compaction outlives an edit of it.
  const onLast = report.edits.filter(({ message }) => message === length - 1);
  if (onLast.length && onLast.every(({ pass }) => pass === 'recall')) {
    entries[entries.length - 1] = source.messages[length - 1].entry;
    for (const { tokensSaved } of onLast) tokens += tokensSaved;
  }
  const pinned = new Set([...state.pins, ...pins.map((position) => source.messages[position].index)]);
  return { report, entries, tokens, pinned: [...pinned].filter((index) => index >= 0) };
}
