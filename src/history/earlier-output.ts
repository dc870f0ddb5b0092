// A caller may keep a compacted request as its history and send it again. All that an earlier compaction wrote is
// recognised here, by its seal, and turned into ordinary steps and facts about blocks.
import type { Part } from '../formats/format.ts';
import type { Kernels } from '../kernels/engines.ts';
import { APPENDIX_OWNER, citedReference, MARKER_OPENING, OUTPUT_OMITTED, unseal } from '../text/markers.ts';
import { ARROW, HEADINGS, NOTE, OWN_LINE_START, STEP_LINE } from '../text/note-wording.ts';
import { parseReference } from '../text/references.ts';
import { EXCERPT, type Level, LINE, WHOLE } from './block.ts';
import { PROMPT } from './call-title.ts';
import type { Action } from './describe-call.ts';
import { type Step, toldStep } from './step.ts';
import type { Omission } from './window.ts';

/** A text may have several appendices, and each opens with a marker. Only so many openings are tried. */
const MOST_OPENINGS = 8;
const ENTRY_START = new RegExp(`\\n(?=${OWN_LINE_START})`);
const TASK = /^- ([^:]+): (?:#(\S+) )?(.*)$/;

/** What an earlier compaction did to a part. */
export interface Earlier {
  /** The note before the part's own text, that text, and the appendices after it. */
  readonly before: string;
  readonly own: string;
  readonly after: string;
  /** The steps that the note tells of. */
  readonly steps: readonly Step[];
  /** Where the note said that omissions begin, and the reference that it gave. */
  readonly omission: Omission | undefined;
  /** The words of the marker that closes the part's own text, and the reference to the original that they give. */
  readonly marker: string | undefined;
  readonly inherited: string | undefined;
  readonly level: Level;
}

function noteBefore(
  { text, id = '' }: Part,
  kernels: Kernels,
): { end: number; body: string; says: string } | undefined {
  if (!text.startsWith(MARKER_OPENING)) return undefined;
  const last = text.startsWith(NOTE.outputFollows, MARKER_OPENING.length)
    ? 0
    : text.indexOf(`\n${MARKER_OPENING}${NOTE.end}`);
  const end = last < 0 ? -1 : `${text}\n`.indexOf('\n', last + 1);
  const sealed = end < 0 ? undefined : unseal(text.slice(0, end), id, kernels);
  return sealed && { ...sealed, end: Math.min(text.length, end + 1) };
}

/** `told` is the message as of which the steps of a ledger are taken to have happened. */
export function decodeEarlier(part: Part, told: number, kernels: Kernels): Earlier | undefined {
  const { text, kind } = part;
  if ((kind !== 'user' && kind !== 'result') || !(text.endsWith(']') || text.startsWith(MARKER_OPENING)))
    return undefined;
  const note = noteBefore(part, kernels);
  const start = note?.end ?? 0;
  let reference = note && citedReference(note.says);
  let end = text.length;
  let from = end;
  for (let tries = 0; kind === 'user' && text.endsWith(']', end) && from > start && tries < MOST_OPENINGS; tries++) {
    from = Math.max(start, text.lastIndexOf(`\n${MARKER_OPENING}`, from - 2) + 1);
    const sealed = unseal(text.slice(from, end), APPENDIX_OWNER, kernels);
    if (!sealed || !text.startsWith(MARKER_OPENING, from)) continue;
    if (sealed.says.includes(NOTE.tookPlace)) reference ??= citedReference(sealed.says);
    from = end = text.endsWith('\n\n', from) ? from - 2 : from;
  }
  const own = text.slice(start, end);
  const marker = unseal(own, part.id ?? '', kernels)?.says;
  if (own === text && marker === undefined) return undefined;
  // The ledger runs from the note's first line to a summary, which whoever wrote it gives again.
  const [, ledger = ''] = /^.*\n([\s\S]*)/.exec(note?.body.split(NOTE.summaryStart)[0] ?? '') ?? [];
  const message = parseReference(reference ?? '')?.first.message;
  const inherited = marker && citedReference(marker);
  return {
    before: text.slice(0, start),
    own,
    after: text.slice(end),
    steps: ledger ? stepsIn(ledger, told) : [],
    omission: reference && message !== undefined ? { message, reference } : undefined,
    marker,
    inherited,
    level: !inherited ? WHOLE : marker.startsWith(OUTPUT_OMITTED) ? LINE : EXCERPT,
  };
}

const actionOf = (title: string): Action =>
  title.startsWith(PROMPT)
    ? { kind: 'command', tool: '', subject: title.slice(PROMPT.length), input: undefined }
    : { kind: 'call', tool: '', subject: title.split(' ', 1)[0], input: undefined };

function tasksIn(lines: readonly string[]): Action {
  const todos = lines.flatMap((line) => {
    const [, status, id, content] = TASK.exec(line) ?? [];
    return status ? { id, status, content: id ? `#${id} ${content}` : content } : [];
  });
  return { kind: 'call', tool: 'todo', subject: 'todo', input: { todos } };
}

/** The steps that an earlier ledger tells of. `message` is where it stood. */
function stepsIn(ledger: string, message: number): Step[] {
  const steps: Step[] = [];
  let [asked, said, isOutline] = ['', '', true];
  const add = (reference: string, title: string, action: Action, text: string, outcome = ''): void => {
    steps.push(toldStep({ message, asked, said, reference, title }, action, text, outcome));
    said = '';
  };
  for (const entry of ledger.split(ENTRY_START)) {
    const [heading, ...lines] = entry.split('\n');
    const quote = lines.join('\n');
    const [, reference, told] = STEP_LINE.exec(heading) ?? [];
    const [, path, after] = /^(.*), as it stood after \[(\S+)\]/.exec(heading.slice(HEADINGS.file.length)) ?? [];
    if (told) {
      const [title, ...outcome] = told.split(ARROW);
      add(reference, isOutline ? title : '', actionOf(title), quote, outcome.join(ARROW));
    } else if (heading.startsWith(HEADINGS.asked)) asked = entry.slice(HEADINGS.asked.length);
    else if (heading.startsWith(HEADINGS.said)) said = entry.slice(HEADINGS.said.length);
    else if (heading.startsWith(HEADINGS.tasks)) add('', '', tasksIn(lines), '');
    else if (heading.startsWith(HEADINGS.since)) isOutline = false;
    else if (heading.startsWith(HEADINGS.file) && path) {
      const access = { kind: 'read', firstLine: Number.NaN } as const;
      add(after, '', { kind: 'file', tool: '', subject: path, input: undefined, access }, quote);
    }
  }
  return steps;
}
