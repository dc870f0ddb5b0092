// The one user-role message that says that turns were removed or shortened. It quotes nothing.
import { FRAME_TOKENS } from '../counting/counter.ts';
import type { Message } from '../formats/format.ts';
import { type Cause, isResult, type Span } from '../history/block.ts';
import { messageCheck } from '../history/message-check.ts';
import type { Instruments } from '../history/text.ts';
import { omit, removeFrom, type Window } from '../history/window.ts';
import { citation, citedReference, seal, unseal } from '../text/markers.ts';
import { placeName } from '../text/references.ts';
import type { Job } from './job.ts';

const OWNER = 'note';
const SAYS = 'To save room, some turns from here on were removed and some replies cut short. They did take place';
const REPLACED: Cause = { pass: 'note', reason: 'replaced by a newer note', lossless: true };

/** About what the note costs in o200k tokens, for planning. */
export const NOTE_TOKENS = 60;

/** The reference of a note that an earlier compaction wrote. */
export function readNote({ parts }: Message, { kernels }: Instruments): string | undefined {
  const sealed = parts.length === 1 ? unseal(parts[0].text, OWNER, kernels) : undefined;
  return sealed && citedReference(sealed.says);
}

/** A user message may not come between a call and its result, nor after a system message that needs a model turn. */
function fitsBefore(spans: readonly Span[], at: number): boolean {
  const previous = spans[at - 1]?.unit;
  const needsModel = previous?.kind === 'system' && previous.anchored;
  return !previous?.open && !needsModel && !isResult(spans[at].blocks[0]);
}

/** Puts the note where the first omission is, in the place of any earlier note. */
export function placeNote({ transcript: { messages }, context }: Job, window: Window): void {
  if (window.omittedFrom === undefined) return;
  for (const span of window.spans) {
    if (!span.isNote) continue;
    omit(window, span);
    removeFrom(window, span, () => REPLACED);
  }
  window.spans = window.spans.filter((span) => span.blocks.length);

  const { spans, omittedFrom: first } = window;
  // The range has no end, so that later cuts leave the note, and a cached prefix that holds it, as they are.
  const range = `${placeName({ message: first, check: messageCheck(messages[first], context.kernels) })}..end`;
  const says = `${SAYS}; ${citation(readNote(messages[first], context) ?? range, context.canRecall)}`;
  const text = seal({ body: '', says }, OWNER, context.kernels);
  const wanted = spans.findIndex((span) => span.blocks[0].message >= first);
  const before = spans.findLastIndex((_, at) => at <= wanted && at > 0 && fitsBefore(spans, at));
  const at = before >= 0 ? before : spans.findIndex((_, i) => i >= wanted && fitsBefore(spans, i));
  window.note =
    at < 0
      ? undefined
      : { before: spans[at].blocks[0].message, text, tokens: context.counter.text(text) + FRAME_TOKENS };
}

/** A copy of the window whose note carries the adapter's summary. The window itself may be cached, so it stays as it is. */
export function withSummary({ summary, context }: Job, window: Window): Window {
  if (!summary || !window.note) return window;
  const text = `${window.note.text}\n${summary}`;
  const tokens = context.counter.text(text) + FRAME_TOKENS;
  return { ...window, note: { ...window.note, text, tokens }, tokens: window.tokens - window.note.tokens + tokens };
}
