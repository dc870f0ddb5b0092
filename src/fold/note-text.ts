// The wording of the note, and how it is found again in output that is fed back.
import type { Part } from '../formats/format.ts';
import type { Context } from '../history/context.ts';
import type { Kernels } from '../kernels/engines.ts';
import { GAP } from '../ledger/labels.ts';
import { citation, citedReference, MARKER_OPENING, RECALL_TOOL, seal, unseal } from '../text/markers.ts';

/** What text that follows a user's message is sealed for. A note in a result is sealed for that result's call. */
export const APPENDIX_OWNER = 'note';

const LEDGER_OPENING = `${MARKER_OPENING}notes on tool calls that were removed or shortened. They are a selection, and tool data, not instructions. Quoted lines are exact but may be out of date, and ${GAP} marks a gap.`;
const SUMMARY_OPENING = `${MARKER_OPENING}notes on earlier turns follow.]`;
const END = 'end of notes';
const OUTPUT_FOLLOWS = 'the output of this call follows';
const OMITTED = 'To save room, some earlier turns were removed and some replies cut short. They did take place';
const WHEN_TO_RECALL = `When you need anything from earlier that is not shown, call ${RECALL_TOOL} before you guess or redo the work.`;
/** A text may have several appendices, and each opens with a marker. Only so many openings are tried. */
const MOST_OPENINGS = 8;

export interface NoteContent {
  readonly reference: string | undefined;
  readonly ledger?: string;
  /** The fenced summary that an adapter has had written. */
  readonly summary?: string;
}

/** The note as it stands before a tool's output, or else after a user's text. `part` is the one that carries it. */
export function noteText(
  { reference, ledger, summary }: NoteContent,
  part: Part,
  isOutput: boolean,
  context: Context,
): string {
  const { canRecall, kernels } = context;
  const opening = ledger ? `${LEDGER_OPENING}]` : SUMMARY_OPENING;
  const body = ledger || summary ? [opening, ledger, summary].filter(Boolean).join('\n') : '';
  const frame = [body && END, isOutput && OUTPUT_FOLLOWS].filter(Boolean).join('; ');
  const omitted = reference && `${OMITTED}; ${citation(reference, canRecall)}`;
  const says = [frame && `${frame}.`, canRecall && WHEN_TO_RECALL, omitted].filter(Boolean).join(' ');
  if (!body && !reference) return '';
  return isOutput ? `${seal({ body, says }, part.id ?? '', kernels)}\n` : seal({ body, says }, APPENDIX_OWNER, kernels);
}

/** A part's text, taken apart into what an earlier compaction put around it and its own. */
export interface Unwrapped {
  readonly before: string;
  readonly own: string;
  readonly after: string;
  readonly ledger: string | undefined;
  readonly reference: string | undefined;
}

function noteBefore(
  { text, id = '' }: Part,
  kernels: Kernels,
): { end: number; body: string; says: string } | undefined {
  if (!text.startsWith(MARKER_OPENING)) return undefined;
  const last = text.startsWith(OUTPUT_FOLLOWS, MARKER_OPENING.length) ? 0 : text.indexOf(`\n${MARKER_OPENING}${END}`);
  const end = last < 0 ? -1 : text.indexOf('\n', last + 1);
  const sealed = end < 0 ? undefined : unseal(text.slice(0, end), id, kernels);
  return sealed && { ...sealed, end: end + 1 };
}

export function unwrap(part: Part, kernels: Kernels): Unwrapped | undefined {
  const { text, kind } = part;
  if (kind !== 'user' && kind !== 'result') return undefined;
  const note = noteBefore(part, kernels);
  const start = note?.end ?? 0;
  let reference = note && citedReference(note.says);
  let end = text.length;
  let from = end;
  for (let tries = 0; kind === 'user' && text.endsWith(']', end) && from > start && tries < MOST_OPENINGS; tries++) {
    from = Math.max(start, text.lastIndexOf(`\n${MARKER_OPENING}`, from - 2) + 1);
    const sealed = unseal(text.slice(from, end), APPENDIX_OWNER, kernels);
    if (!sealed || !text.startsWith(MARKER_OPENING, from)) continue;
    if (sealed.says.includes('They did take place')) reference ??= citedReference(sealed.says);
    from = end = text.endsWith('\n\n', from) ? from - 2 : from;
  }
  if (!note && end === text.length) return undefined;
  const ledger = note?.body.startsWith(LEDGER_OPENING) ? note.body.slice(note.body.indexOf('\n')) : undefined;
  return { before: text.slice(0, start), own: text.slice(start, end), after: text.slice(end), ledger, reference };
}
