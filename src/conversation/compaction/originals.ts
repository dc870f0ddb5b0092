// A compaction is made from the original messages, so that what one had no room for can come back at the next. To keep
// its cost from growing with the log, it reads only so far back. For the messages before, it takes the view that an
// earlier summary left, as `compact` takes its own output.
import type { ReplaceEvent } from '../log/events.ts';
import type { Log } from '../log/log.ts';
import type { State } from '../log/state.ts';
import { loadSource, type Surface, wholeIn } from '../view.ts';
import { type CompactionContext, type Snapshot, sizeLimit } from './context.ts';

/** How many summarised characters are read again: so many for each token of the budget, and so many at most. */
const LOOK_BACK = { perToken: 100, most: 4_000_000 };
/** They take no more than this share of what may be held at once. */
const HELD_SHARE = 1 / 6;
const CHARACTERS_PER_TOKEN = 4;
/** A compaction that left more than this share of its budget filled had little room to choose what stays. */
const TIGHT = 0.75;
/** A budget counts as raised from this many times the one that a compaction was made for. */
const LEAST_RAISE = 1.1;

export const wasTight = ({ tokensAfter, budget }: ReplaceEvent): boolean => tokensAfter > TIGHT * budget;

export const wasForLess = (replacement: ReplaceEvent, budget: number): boolean =>
  budget >= LEAST_RAISE * (replacement.usualBudget ?? replacement.budget);

/** The characters of the originals between the summary before a compaction and its own end. */
export const sizeBehind = ({ size, tokensBefore }: ReplaceEvent): number => size ?? tokensBefore * CHARACTERS_PER_TOKEN;

/** Whether a compaction left out or shortened a message that has been pinned since. */
export function lacksPin({ pins }: State, replacement: ReplaceEvent): boolean {
  const kept = new Set([...wholeIn(replacement.entries), ...(replacement.pinned ?? [])]);
  return pins.some((index) => index < replacement.end && !kept.has(index));
}

/** The latest summary as of a compaction, which may be that very one. */
export async function summaryAsOf(log: Log, replacement: ReplaceEvent | undefined): Promise<ReplaceEvent | undefined> {
  if (replacement?.method !== 'fold') return replacement;
  return replacement.base === null ? undefined : log.event<ReplaceEvent>(replacement.base);
}

/** The summary from whose view a compaction starts, or none if it starts from the first message. */
async function originOf(log: Log, { state, view, budget }: Snapshot): Promise<ReplaceEvent | undefined> {
  let left = Math.min(LOOK_BACK.perToken * budget, LOOK_BACK.most, log.maxLength * HELD_SHARE);
  let origin: ReplaceEvent | undefined;
  // What the origin had no room for cannot come back, so a later summary that had more room is the better one.
  const isPoor = (summary: ReplaceEvent): boolean => wasTight(summary) || wasForLess(summary, budget);
  for (let summary = await summaryAsOf(log, view.replacement); summary; ) {
    if (!lacksPin(state, summary) && (!origin || isPoor(origin) || !isPoor(summary))) origin = summary;
    left -= sizeBehind(summary);
    if (origin && left < 0) return origin;
    summary = await summaryAsOf(
      log,
      summary.previous ? await log.event<ReplaceEvent>(summary.previous.seq) : undefined,
    );
  }
  return undefined;
}

/** Where a summary is a message of its own, as in logs that release 0.2 wrote, its position. Otherwise -1. */
export function summaryMessageIn({ messages, replacement }: Surface): number {
  const summary = replacement?.summary;
  return messages.findIndex(
    ({ index, parts: [part] }) => index < 0 && summary && part?.kind === 'user' && part.text.includes(summary),
  );
}

/** A cut puts the latest summary in its note, so an older one in a message of its own has to go. */
function withoutSummaryMessage(surface: Surface): Surface {
  const at = summaryMessageIn(surface);
  if (at < 0) return surface;
  // One message from the model was put beside it for its sake, or two if it stood between two of the user's.
  const isBeside = (position: number): boolean => surface.messages[position]?.index < 0;
  const [from, count] = isBeside(at - 1) ? [at - 1, 2] : [at, isBeside(at + 1) ? 2 : 1];
  return { ...surface, messages: surface.messages.toSpliced(from, count), replacement: undefined };
}

export async function loadOriginals(context: CompactionContext, snapshot: Snapshot): Promise<Surface> {
  const { state, view } = snapshot;
  const origin = await originOf(context.log, snapshot);
  return withoutSummaryMessage(await loadSource(context.log, state, view, origin, sizeLimit(context, state)));
}
