import { countTranscript } from '../../counting/count-request.ts';
import type { Counter } from '../../counting/counter.ts';
import { notesFor } from '../../fold/notes-for.ts';
import type { Json } from '../../formats/format.ts';
import type { Floor } from '../../report.ts';
import { acceptedText, leastTokens, rejected } from '../../summaries/check.ts';
import { extractiveSummariser } from '../../summaries/extractive.ts';
import { summaryNote } from '../../summaries/note.ts';
import { offersRecall } from '../../text/markers.ts';
import type { Replacement } from '../log/events.ts';
import { bodyOf, type Surface } from '../view.ts';
import { alternating, sampleInterjection } from './alternation.ts';
import {
  baseOf,
  type CompactionContext,
  coreOptions,
  messageTokens,
  type Proposal,
  pinnedPositions,
  type Snapshot,
} from './context.ts';
import { selectRange } from './select-range.ts';

/** The summary's share of the tokens that are free above the floor, and its bounds in tokens. */
const SUMMARY_SHARE = 0.15;
const SMALLEST_SUMMARY = 60;
const USEFUL_SUMMARY = 300;
const LARGEST_SUMMARY = 6000;
/** The note's own frame, and the spread in size of its random fence. */
const NOTE_SLACK = 30;

/** The view up to the end of the range. */
function upTo(view: Surface, end: number): Surface {
  const after = view.messages.findIndex(({ index }) => index >= end);
  return { ...view, messages: view.messages.slice(0, after < 0 ? undefined : after) };
}

export interface PlannedSummary {
  readonly proposal?: Proposal;
  readonly floor: Floor;
  /** It would replace at least as much as must stay. Where that fills most of the budget, most summaries do not. */
  readonly isSubstantial?: boolean;
  /** The view would fit, if need be once the results that the model has yet to see are cut. */
  readonly mayFit?: boolean;
}

/** The tokens of the results that follow the model's last message. */
function unseenTokens({ messages }: Surface, counter: Counter): number {
  const unseen = messages.slice(messages.findLastIndex(({ role }) => role === 'model') + 1);
  const results = unseen.flatMap(({ parts }) => parts.filter(({ kind }) => kind === 'result'));
  return results.reduce((sum, { text, media }) => sum + counter.text(text) + counter.media(media), 0);
}

/** Plans a summary that is sure to save `leastGain` tokens, or to make the view fit. Otherwise there is no proposal. */
export async function planSummary(
  context: CompactionContext,
  snapshot: Snapshot,
  leastGain: number,
): Promise<PlannedSummary> {
  const { summariser = extractiveSummariser } = context;
  const { state, view, counter, tokens, budget } = snapshot;
  if (view.serverHeld) {
    return { floor: { tokens, cause: 'server-held', message: 'the provider holds or edits this history' } };
  }
  const base = await baseOf(context, snapshot);
  const pins = new Set(pinnedPositions(context, state, base.messages).map((position) => base.messages[position].index));
  const canRecall = offersRecall(JSON.stringify(base.tools ?? ''));
  const { format } = base;
  const tokensOf = (messages: readonly Json[]): number =>
    messages.reduce((sum, message) => sum + messageTokens(format.readMessage(message, ''), counter), 0);
  const emptyNote = counter.text(summaryNote('', 0, state.length, canRecall)) + tokensOf([sampleInterjection(base)]);
  const leastNote = emptyNote + SMALLEST_SUMMARY + NOTE_SLACK;
  const selection = selectRange(context, base, counter, { budget, pins, leastNote });
  const { end, range, staying, noteAt, floor } = selection;
  const earlier = base.replacement;
  // Summarising a summary again only wears it away, unless that is what makes the view fit.
  const isNew = end > (earlier?.end ?? 0) || (end > 0 && tokens > budget && floor.tokens <= budget);
  if (!isNew) return { floor };

  const firstGap = staying.findIndex(({ entry }, position) => entry !== position);
  const first = firstGap < 0 ? staying.length : firstGap;
  const next = base.messages.find(({ index }) => index >= end);

  /** What stands for the range with this summary in it, and the size of the view then. */
  function withSummary(text: string): Pick<Replacement, 'entries' | 'tokensAfter'> {
    const message = format.textMessage('user', summaryNote(text, first, end - 1, canRecall));
    const all = [
      ...staying.toSpliced(noteAt, 0, { role: 'user', index: -1, entry: { message } }),
      ...(next ? [next] : []),
    ];
    const { entries, added } = alternating(all, base);
    return {
      entries: next ? entries.slice(0, -1) : entries,
      tokensAfter: selection.tokens + tokensOf([message, ...added]),
    };
  }

  const frame = withSummary('').tokensAfter;
  // A summary is squeezed below a useful size only if that makes the view fit.
  const squeezed =
    budget - frame < SMALLEST_SUMMARY ? USEFUL_SUMMARY : Math.min(USEFUL_SUMMARY, (budget - frame) * 0.8);
  const share = Math.max((budget - floor.tokens) * SUMMARY_SHARE, squeezed);
  const wanted = Math.min(Math.max(share, SMALLEST_SUMMARY), LARGEST_SUMMARY);
  const maxTokens = Math.floor(Math.min(wanted, (tokens - frame) * 0.75));
  const expected = frame + maxTokens;
  const isWorthIt = tokens - expected >= leastGain || (tokens > budget && expected <= budget);
  const unseen = unseenTokens(base, counter);
  // Measured on the originals, so that what folds are hiding counts too.
  const isSubstantial = countTranscript(base, counter).total - expected >= floor.tokens - unseen;
  const mayFit = expected - unseen <= budget;
  if (maxTokens < SMALLEST_SUMMARY || !isWorthIt) return { floor, isSubstantial };

  async function produce(signal: AbortSignal): Promise<Replacement> {
    const scores = context.api.score(bodyOf(base), coreOptions(context, base));
    const scoreOf = new Map(scores.map(({ message, score }) => [base.messages[message], score]));
    const leaving = range.flatMap(({ message, stays }) => (stays ? [] : message.raw));
    const seen = upTo(view, end);
    const written = await summariser({
      messages: range.map(({ message, stays, opening }) => {
        const { role, parts, raw, index } = message;
        return { role, parts, raw, index, stays, opening, score: scoreOf.get(message) ?? 0 };
      }),
      previous: earlier?.summary,
      request: bodyOf(seen),
      requestTokens: countTranscript(seen, counter).total,
      format: format.name,
      maxTokens,
      countTokens: counter.text,
      notes: (most) => notesFor(context.tokenizer, leaving, most, { ...coreOptions(context, base), model: base.model }),
      signal,
    });
    const summary = acceptedText(written, counter.text, leastTokens(summariser, maxTokens));
    const { entries, tokensAfter } = withSummary(summary);
    if (tokensAfter >= tokens) throw rejected('is not smaller than what it replaces');
    return { end, budget, tokensBefore: tokens, tokensAfter, summary, entries };
  }
  return { floor, isSubstantial, mayFit, proposal: { method: 'summary', state, end, base: null, produce } };
}
