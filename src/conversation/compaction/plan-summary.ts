// A summary is a cut of the originals, with room set aside for what a summariser writes about the messages that leave.

import { countTranscript } from '../../counting/count-request.ts';
import { messageTokens } from '../../counting/counter.ts';
import { notesFor } from '../../fold/notes-for.ts';
import { groupMessages, type Unit } from '../../history/units.ts';
import type { Floor } from '../../report.ts';
import { acceptedText, leastTokens, rejected } from '../../summaries/check.ts';
import { extractiveSummariser } from '../../summaries/extractive.ts';
import { FENCE_SLACK, summaryBlock, tokensInBlock } from '../../summaries/note.ts';
import { summaryReserve } from '../../summaries/size.ts';
import type { RangeMessage } from '../../summaries/summariser.ts';
import type { Entry, Replacement } from '../log/events.ts';
import { bodyOf, type Shown, type Surface, wholeIn } from '../view.ts';
import { type CompactionContext, coreOptions, type Proposal, type Snapshot } from './context.ts';
import { type Cut, cutOf } from './cut.ts';
import { loadOriginals, summaryAsOf } from './originals.ts';
import { replacementFor } from './replacement.ts';

/** The share of the free tokens that the cut keeps. With the summary that leaves about half free, so summaries are rare. */
const KEEP = 0.4;
const SMALLEST_SUMMARY = 60;
/** A summary takes no more than this share of what the cut saves. */
const MOST_OF_THE_SAVING = 0.75;

export interface PlannedSummary {
  /** Absent if nothing would leave that an earlier summary does not stand for, or too little. */
  readonly proposal?: Proposal;
  readonly floor?: Floor;
  /** The size of the view with a summary of the full length, and of the messages that leave for the first time. */
  readonly tokensAfter: number;
  readonly tokensLeaving: number;
}

/** The length of the history's head, after which a cut has changed nothing. A call is never parted from its result. */
function endOfChanges({ messages }: Surface, units: readonly Unit[], { entries }: Cut): number {
  const untouched = new Set(entries);
  const changed = messages.findLastIndex(({ entry }) => typeof entry !== 'number' || !untouched.has(entry));
  const beforeNote = entries.findLastIndex((entry) => typeof entry !== 'number');
  const lastBeforeNote = entries.slice(0, beforeNote + 1).findLast((entry) => typeof entry === 'number');
  const last = Math.max(
    changed,
    messages.findIndex(({ entry }) => entry === lastBeforeNote),
  );
  const unit = units.find(({ start, end }) => start <= last && last < end);
  return messages.slice(0, unit?.end ?? last + 1).reduce((end, { index }) => Math.max(end, index + 1), 0);
}

/** The indices of the messages that entries show whole, together with their calls or results. */
function stayingIn({ messages }: Surface, units: readonly Unit[], entries: readonly Entry[]): Set<number> {
  const whole = wholeIn(entries);
  const indices = units.map(({ start, end }) => messages.slice(start, end).map(({ index }) => index));
  return new Set(indices.filter((ofUnit) => ofUnit.every((index) => whole.has(index))).flat());
}

/** The view up to the end of the range. */
function upTo(view: Surface, end: number): Surface {
  const after = view.messages.findIndex(({ index }) => index >= end);
  return { ...view, messages: view.messages.slice(0, after < 0 ? undefined : after) };
}

/** The range as a summariser reads it: each message as it was appended, without any note of ours. */
async function rangeMessages(
  context: CompactionContext,
  { state }: Snapshot,
  source: Surface,
  range: readonly Shown[],
  staying: ReadonlySet<number>,
): Promise<RangeMessage[]> {
  const scores = context.api.score(bodyOf(source), coreOptions(context, source));
  const scoreOf = new Map(scores.map(({ message, score }) => [source.messages[message], score]));
  const messages: RangeMessage[] = [];
  for (const shown of range) {
    const { index, entry } = shown;
    const [stored] = typeof entry === 'object' && entry.whole ? await context.log.history(state, index, index + 1) : [];
    const { role, parts, raw } = stored ? source.format.readMessage(stored.message, '') : shown;
    messages.push({ role, parts, raw, index, stays: staying.has(index), score: scoreOf.get(shown) ?? 0 });
  }
  return messages;
}

export async function planSummary(context: CompactionContext, snapshot: Snapshot): Promise<PlannedSummary> {
  const { summariser = extractiveSummariser } = context;
  const { state, view, counter, tokens, budget } = snapshot;
  if (view.serverHeld) {
    const floor: Floor = { tokens, cause: 'server-held', message: 'the provider holds or edits this history' };
    return { floor, tokensAfter: tokens, tokensLeaving: 0 };
  }
  const source = await loadOriginals(context, snapshot);
  const earlier = await summaryAsOf(context.log, view.replacement);
  // The room depends on the budget alone. A summary that one long message had squeezed would stay poorer for good.
  const reserve = summaryReserve(budget);
  const cutWith = (text: string): Cut =>
    cutOf(context, snapshot, source, {
      budget,
      keep: KEEP,
      isForced: true,
      summary: { block: summaryBlock(text), reserve },
    });
  const cut = cutWith('');

  const { units } = groupMessages(source.messages);
  const end = Math.max(earlier?.end ?? 0, endOfChanges(source, units, cut));
  const [stayed, staying] = [earlier?.entries ?? [], cut.entries].map((each) => stayingIn(source, units, each));
  const range = source.messages.filter(
    ({ index }) => index >= 0 && index < end && (index >= (earlier?.end ?? 0) || stayed.has(index)),
  );
  const leaving = range.filter(({ index }) => !staying.has(index));
  const room = tokensInBlock(0, reserve, counter.text);
  const maxTokens = tokens > budget ? room : Math.min(room, Math.floor((tokens - cut.tokens) * MOST_OF_THE_SAVING));
  const planned = {
    floor: cut.report.floor,
    tokensAfter: cut.tokens + maxTokens + FENCE_SLACK,
    tokensLeaving: leaving.reduce((sum, message) => sum + messageTokens(message, counter), 0),
  };
  const least = Math.min(room, Math.max(SMALLEST_SUMMARY, counter.text(earlier?.summary ?? '')));
  if (!cut.report.cuts.length || !leaving.length || maxTokens < least || planned.tokensAfter >= tokens) return planned;

  async function produce(signal: AbortSignal): Promise<Replacement> {
    const messages = await rangeMessages(context, snapshot, source, range, staying);
    const raws = messages.flatMap(({ raw, stays }) => (stays ? [] : raw));
    const seen = upTo(view, end);
    const written = await summariser({
      messages,
      previous: earlier?.summary,
      request: bodyOf(seen),
      requestTokens: countTranscript(seen, counter).total,
      format: source.format.name,
      maxTokens,
      countTokens: counter.text,
      notes: (most) =>
        notesFor(context.tokenizer, raws, most, { ...coreOptions(context, source), model: source.model }),
      signal,
    });
    const summary = acceptedText(written, counter.text, leastTokens(summariser, maxTokens));
    const final = cutWith(summary);
    if (!final.report.cuts.length || final.tokens >= tokens) throw rejected('is not smaller than what it replaces');
    return replacementFor(snapshot, final, end, summary);
  }
  return { ...planned, proposal: { method: 'summary', state, end, base: null, produce } };
}
