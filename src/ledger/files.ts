// An entry for each file: what was done to it, and its text as it last stood.
import { unshortened, WHOLE } from '../history/block.ts';
import type { Text } from '../history/text.ts';
import { CHARACTERS_PER_TOKEN, type Item, recencyOf, saliences } from '../salience/salience.ts';
import { flatten } from '../text/clip.ts';
import { isSecretFile } from '../text/secrets.ts';
import { type Draft, type Entry, isVisible, substanceOf, valueFrom } from './entry.ts';
import { FileContent } from './file-content.ts';
import { Fragment, fragmentsOf } from './fragments.ts';
import { HEADINGS, OUTCOME } from './labels.ts';
import { isRefusal, type Output, outcomeOf, verdictOnChange } from './output.ts';
import { CODE_SIZE, linePassages, PROSE_SIZE } from './passages.ts';
import { type FileRecord, outputOf, type Visit } from './record.ts';

/** How a heading says what was done. */
export const VERBS = { read: 'read', write: 'written', edit: 'edited', delete: 'deleted' } as const;
const UNCONFIRMED = 'change not confirmed';
export const CHANGED_BY_COMMAND = 'then named in a command that may have changed it';

/** What a changed file's heading is worth among the essentials, and another's in the account. */
const HEADING_WEIGHTS = { changed: 20, read: 1 } as const;
/** The text of a file that has been changed is this much more likely to be edited than that of one that was only read. */
const CHANGED_WEIGHT = 3;
/** Lines that the model wrote are this much more likely to be edited than those around them that it only read. */
const WRITTEN_WEIGHT = 2;
/** What a document that the agent chose to read is worth among the findings. */
const DOCUMENT_WEIGHT = 1.5;
/** Only the best files are split into passages: as many as would fill the ledger this many times. */
const SHORTLIST = 4;
/** Each edit costs a search of its file, so only so many of the latest steps are replayed. */
const MOST_VISITS = 300;
/** Shorter lines stand in too many places to say which part of a file a step was about. */
const TELLING_LINE = 16;
const PROSE_FILE = /\.(md|mdx|txt|rst|adoc)$|(^|\/)[A-Z]+$/;
const UNCHANGED = /^[^\n]{0,200}(unchanged|already (been )?read|not (been )?(changed|modified))[^\n]{0,200}$/i;

interface JudgedVisit extends Visit {
  readonly output: Output;
  readonly verdict: 'made' | 'refused' | 'unknown';
}

function verdictOn({ step, access }: Visit, output: Output): JudgedVisit['verdict'] {
  if (step.carried || !access) return 'made';
  if (access.kind !== 'read') return step.output ? verdictOnChange(output) : 'unknown';
  if (isRefusal(output)) return 'refused';
  // A script that reads several things returns one text for all of them.
  const isUsable =
    step.actions.length === 1 && output.text !== '' && !step.output?.inherited && !UNCHANGED.test(output.text);
  return isUsable ? 'made' : 'unknown';
}

function judged(visit: Visit): JudgedVisit {
  const output = outputOf(visit.step);
  return { step: visit.step, access: visit.access, output, verdict: verdictOn(visit, output) };
}

/** Whether a visit replaces all that was known of the file. */
const isFreshStart = ({ access, verdict, step }: JudgedVisit): boolean =>
  !access ||
  (access.kind === 'read'
    ? verdict === 'made' && access.firstLine === undefined
    : access.kind !== 'edit' && verdict !== 'refused' && !step.carried);

function headingOf(path: string, visits: readonly JudgedVisit[]): string {
  const done: string[] = [];
  for (const { access, verdict, step } of visits) {
    const verb = access && verdict === 'made' && VERBS[access.kind];
    if (verb && (step.carried?.heading.includes(verb) ?? true)) done.push(verb);
  }
  // A file that was deleted and then made again is not gone.
  const verbs = [...new Set<string>(done)].filter((verb) => verb !== VERBS.delete || verb === done.at(-1));
  if (!visits[visits.length - 1].access) verbs.push(CHANGED_BY_COMMAND);
  // An answer that does not confirm a change is quoted, until the file's text has been settled in some other way.
  const settled = visits.findLastIndex(
    (visit) => visit.verdict === 'made' && (isFreshStart(visit) || visit.access?.kind === 'edit'),
  );
  // An edit that may have been made is shown as made, so a later edit elsewhere in the file does not settle it.
  const fresh = visits.findLastIndex(isFreshStart);
  const doubted = visits.findLast(({ access, verdict }, at) =>
    access?.kind === 'read'
      ? verdict === 'refused' && at === visits.length - 1
      : verdict !== 'made' && (at > settled || (verdict === 'unknown' && at >= fresh)),
  );
  const carried = visits.findLast(({ step }, at) => step.carried?.outcome && at >= settled)?.step.carried;
  if (carried?.heading.includes(UNCONFIRMED) || (doubted && doubted.access?.kind !== 'read')) verbs.push(UNCONFIRMED);
  const outcome = doubted
    ? outcomeOf({ ...doubted.output, text: doubted.output.text.slice(0, 200) }, false)
    : carried?.outcome;
  return `${HEADINGS.file}${flatten(path, 300)}${verbs.length ? ` (${verbs.join(', ')})` : ''}${outcome ? `\n${OUTCOME}${outcome}` : ''}`;
}

function contentOf(visits: readonly JudgedVisit[]): FileContent {
  const content = new FileContent();
  for (const { access, output, verdict, step } of visits) {
    if (!access || verdict === 'refused') continue;
    if (access.kind === 'edit') for (const replacement of access.replacements) content.replace(replacement);
    else if (access.kind === 'write') {
      if (access.content) content.observe(new Fragment(access.content.trimEnd(), 1));
    } else if (access.kind === 'read' && verdict === 'made') {
      for (const fragment of fragmentsOf(output.text, step.carried ? Number.NaN : (access.firstLine ?? 1)))
        content.observe(fragment);
    }
  }
  return content;
}

/** When a line was last read or written, and how much of the point of that step it was. */
interface Touch {
  readonly message: number;
  readonly focus: number;
}

function touchesOf(visits: readonly JudgedVisit[], { usage, measured }: Draft): Map<number, Touch> {
  const touches = new Map<number, Touch>();
  for (const { step, access, output } of visits) {
    const block = access?.kind === 'read' ? step.output : step.call;
    const isPlain =
      block &&
      step.actions.length === 1 &&
      (access?.kind === 'read' ? unshortened(block).text.value.includes('\n') : access?.kind === 'write');
    const written =
      access?.kind === 'edit'
        ? access.replacements.map(({ after }) => after).join('\n')
        : access?.kind === 'write'
          ? access.content
          : output.text;
    const { lines } = (isPlain ? usage.itemOf(block).text : measured(written)).scan;
    const touch = {
      message: step.message,
      focus: (access?.kind === 'read' ? 1 : WRITTEN_WEIGHT) / Math.sqrt(Math.sqrt(1 + lines.length / 60)),
    };
    for (const line of lines) touches.set(line, touch);
  }
  return touches;
}

/** The touch that a passage goes by: the latest that two of its telling lines share. */
function touchOf({ scan: { lines, lineSpans } }: Text, touches: Map<number, Touch>): Touch | undefined {
  let latest: Touch | undefined;
  let second: Touch | undefined;
  for (let i = 0; i < lines.length; i++) {
    const touch = lineSpans[2 * i + 1] - lineSpans[2 * i] < TELLING_LINE ? undefined : touches.get(lines[i]);
    if (touch && touch.message >= (latest?.message ?? 0)) {
      second = latest;
      latest = touch;
    } else if (touch && touch.message > (second?.message ?? 0)) second = touch;
  }
  return second ?? latest;
}

interface FileEntry {
  readonly file: FileRecord;
  readonly entry: Entry;
  readonly visits: readonly JudgedVisit[];
  readonly isChanged: boolean;
  readonly isProse: boolean;
  readonly message: number;
}

function entryFor(file: FileRecord, { record, entryOf }: Draft): FileEntry {
  const visits = file.visits.map(judged);
  const { message } = visits[visits.length - 1].step;
  const entry = { heading: headingOf(file.path, visits), order: record.events.length + 1 + message, passages: [] };
  for (const { step, access } of visits)
    for (const block of [step.call, step.output]) if (block && access) entryOf.set(block, entry);
  return {
    file,
    entry,
    visits,
    message,
    isProse: PROSE_FILE.test(file.path),
    isChanged: visits.some(({ access }) => access && access.kind !== 'read'),
  };
}

/** A passage of a file, with what it is worth beside others as code to be edited. */
interface Piece {
  readonly of: FileEntry;
  readonly passage: number;
  readonly item: Item;
  readonly weight: number;
}

/** Splits a file's current text into its entry's passages, and gives those that the request does not show. */
function piecesOf(of: FileEntry, draft: Draft): Piece[] {
  const { entry, isChanged, isProse, message: lastVisit } = of;
  const visits = of.visits.slice(Math.max(0, of.visits.findLastIndex(isFreshStart))).slice(-MOST_VISITS);
  const touches = touchesOf(visits, draft);
  entry.passages = contentOf(visits).fragments.flatMap(({ text }) =>
    linePassages(text, isProse ? PROSE_SIZE : CODE_SIZE),
  );
  const activity =
    (isChanged ? CHANGED_WEIGHT : 1) * (0.5 + draft.moment.weights.recency * recencyOf(lastVisit, draft.moment));
  const pieces = entry.passages.map((each, passage): Piece => {
    const text = draft.measured(each.text);
    const { message, focus } = touchOf(text, touches) ?? { message: visits[0].step.message, focus: 0.7 };
    return { of, passage, item: { text, message }, weight: activity * focus };
  });
  return pieces.filter(({ item }) => !isVisible(item.text, draft));
}

function addPieces(pieces: readonly Piece[], { moment, candidates }: Draft): void {
  const ranked = saliences(
    pieces.map(({ item }) => item),
    moment,
  );
  const values = ranked.map((salience, at) => valueFrom(salience, pieces[at].weight));
  for (const [at, { of, passage, item }] of pieces.entries()) {
    const { entry, isProse, isChanged } = of;
    if (isProse)
      candidates.findings.push({
        entry,
        passage,
        value: valueFrom(ranked[at], DOCUMENT_WEIGHT * substanceOf(item.text)),
      });
    if (isProse && !isChanged) continue;
    // An edit quotes the lines around it too, so a passage borrows from its neighbours, and code stays in one piece.
    const neighbour = (step: number): number =>
      pieces[at + step]?.of === of && pieces[at + step].passage === passage + step ? values[at + step] : values[at];
    candidates.code.push({ entry, passage, value: (2 * values[at] + neighbour(-1) + neighbour(1)) / 4 });
  }
}

/** Adds the candidates from the files that were read or changed. */
export function addFiles(draft: Draft): void {
  const { record, moment, candidates, visible, measured, tokens } = draft;
  const isGone = ({ step: { output } }: Visit): boolean => !output || visible.get(output)?.level !== WHOLE;
  const files = record.files.filter(({ visits }) => visits.some(isGone)).map((file) => entryFor(file, draft));
  const ranked = saliences(
    files.map(({ file, message }) => ({ text: measured(file.path), message })),
    moment,
  );
  const valueAt = (at: number): number => valueFrom(ranked[at], files[at].isChanged ? CHANGED_WEIGHT : 1);
  const shortlist = SHORTLIST * CHARACTERS_PER_TOKEN * tokens;
  const charactersLeft = { prose: shortlist, code: shortlist };
  const pieces: Piece[][] = [];
  for (const at of [...files.keys()].sort((a, b) => valueAt(b) - valueAt(a))) {
    const { entry, file, isChanged, isProse } = files[at];
    const value = valueFrom(ranked[at], HEADING_WEIGHTS[isChanged ? 'changed' : 'read']);
    candidates[isChanged ? 'essential' : 'account'].push({ entry, value });
    const kind = isProse ? 'prose' : 'code';
    if (charactersLeft[kind] <= 0 || isSecretFile(file.path)) continue;
    pieces.push(piecesOf(files[at], draft));
    // One huge file must not keep all others off the shortlist.
    charactersLeft[kind] -= Math.min(
      entry.passages.reduce((sum, { text }) => sum + text.length, 0),
      shortlist / 8,
    );
  }
  addPieces(pieces.flat(), draft);
}
