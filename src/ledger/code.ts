// The files that are being worked on, each as it stood after a named step.
import { isFreshStart, type Visit, type VisitedFile } from '../history/files.ts';
import { isSameFile } from '../history/pins.ts';
import { Text } from '../history/text.ts';
import { type Item, recencyOf, saliences, worthOf } from '../salience/salience.ts';
import { flatten } from '../text/clip.ts';
import { GAP, HEADINGS, quotable, withoutDoubleGaps } from '../text/note-wording.ts';
import { isSecretFile } from '../text/secrets.ts';
import { type Draft, type Section, shortlist } from './draft.ts';
import { contentAfter } from './file-content.ts';
import { passagesOf } from './passages.ts';
import { Piece, type Selection } from './selection.ts';
import { lastTouches } from './touches.ts';
import { SHORT_TEXT, TASK_WEIGHT } from './tuning.ts';

/** Each edit costs a search of its file, so only so many of the latest steps are replayed. */
const MOST_VISITS = 300;
/** Each file is compared with what so many of the latest commands removed. */
const MOST_REMOVALS = 30;

/** A file with the visits from which its text is known. */
interface KnownFile {
  readonly path: string;
  readonly visits: readonly Visit[];
  /** It is short, was only read, and has been removed since, so its text could not be fetched again. */
  readonly isOnlyCopy: boolean;
  /** How likely its text is to be needed, beside that of other files. */
  readonly activity: number;
}

interface Passage extends Item {
  readonly piece: Piece;
  /** Whether it follows the passage before it in the file. */
  readonly continues: boolean;
  readonly weight: number;
}

function knownFile({ path, visits: all }: VisitedFile, removed: readonly string[], draft: Draft): KnownFile | [] {
  // A file that a later step shows or writes whole has no visits left here.
  const since = all.slice(Math.max(0, all.findLastIndex(isFreshStart)));
  const visits = since
    .filter(({ order, access }) => order < draft.steps.length && access.kind !== 'delete')
    .slice(-MOST_VISITS);
  if (!visits.some(({ step }) => draft.isGone(step)) || isSecretFile(path)) return [];
  const isRemoved = removed.some((word) => isSameFile(word, path));
  const isShortRead = ({ access, step }: Visit): boolean =>
    access.kind === 'read' && step.ending.text.length <= 2 * SHORT_TEXT;
  const isOnlyCopy = isRemoved && visits.every(isShortRead);
  if (!isOnlyCopy && all[all.length - 1].access.kind === 'delete') return [];
  const { message, asked } = all[all.length - 1].step;
  const activity = (asked === draft.asked ? TASK_WEIGHT : 1) * (0.5 + recencyOf(message, draft.moment));
  return { path, visits, isOnlyCopy, activity: isOnlyCopy ? 2 * TASK_WEIGHT : activity };
}

function headingOf({ path, visits }: KnownFile, { citation }: Draft): string {
  const used = visits.filter(({ step }) => step.ending.verdict !== 'refused');
  const [first, last] = [used[0], used[used.length - 1]].map(({ step }) => citation(step));
  const sources = first === last ? '' : `, put together from ${first} on`;
  // An edit whose answer says nothing is shown as made, so that answer is quoted. So is a refusal that nothing followed.
  const doubted = visits.findLast(
    ({ access, step: { ending } }, at) =>
      access.kind !== 'read' &&
      (ending.verdict === 'unknown' || (ending.verdict === 'refused' && at === visits.length - 1)),
  )?.step;
  const doubt = doubted ? `. The change in ${citation(doubted)} was not confirmed: ${doubted.ending.outcome}` : '';
  return `${HEADINGS.file}${flatten(path, 300)}, as it stood after ${last}${sources}${doubt}`;
}

function passagesIn(file: KnownFile, heading: Piece, { context }: Draft): Passage[] {
  const touchOf = lastTouches(file.visits, context);
  return contentAfter(file.visits).flatMap((fragment) =>
    passagesOf(fragment.text).map((passage, at) => {
      const text = new Text(passage, context);
      const { message, focus } = touchOf(text);
      const piece = new Piece(() => quotable(passage), heading);
      return { text, message, piece, weight: file.activity * focus, continues: at > 0 || fragment.first === 1 };
    }),
  );
}

function addCandidates(passages: readonly Passage[], { moment, context, candidates, visibleLines }: Draft): void {
  const values = saliences(passages, moment, context, false).map(
    (salience, at) => worthOf(salience) * passages[at].weight,
  );
  for (const [at, { piece, text }] of passages.entries()) {
    if (text.scan.lines.every((line) => line === 0 || visibleLines.has(line))) continue;
    // An edit quotes the lines around it too, so a passage borrows from its neighbours, and code stays in one piece.
    const near = (other: number): number => values[passages[other]?.piece.needs[0] === piece.needs[0] ? other : at];
    candidates.code.push({ piece, value: 2 * values[at] + near(at - 1) + near(at + 1) });
  }
}

/** The chosen passages of a file, with a gap wherever something is missing. */
function chosenText(passages: readonly Passage[], selection: Selection): string[] {
  const lines = passages.flatMap(({ piece, continues }) =>
    !selection.has(piece) ? GAP : continues ? piece.text : [GAP, piece.text],
  );
  return withoutDoubleGaps(lines);
}

export const code: Section = (draft) => {
  const lengthOf = ({ visits }: KnownFile): number =>
    visits.reduce(
      (sum, { step, access }) =>
        sum +
        (access.kind === 'read'
          ? (step.output?.part ?? step.ending).text.length
          : (step.call?.part.text.length ?? 0) / 2),
      0,
    );
  const removals = draft.steps.flatMap(({ intent }) => intent.effects.filter((effect) => effect.startsWith('rm ')));
  const removed = removals.slice(-MOST_REMOVALS).flatMap((effect) => effect.split(' ', 4).slice(1));
  const known = draft.files.all.flatMap((file) => knownFile(file, removed, draft));
  const chosen = shortlist(known, ({ activity }) => activity, lengthOf, draft.tokens);
  chosen.sort((a, b) => a.visits[0].order - b.visits[0].order);
  const files = chosen.map((file) => {
    const heading = new Piece(() => headingOf(file, draft), draft.laterCommands.from(file.visits[0].step));
    const passages = passagesIn(file, heading, draft);
    for (const { piece } of file.isOnlyCopy ? passages : []) draft.candidates.reports.push({ piece, value: 1 });
    return { heading, passages };
  });
  addCandidates(
    files.flatMap(({ passages }) => passages),
    draft,
  );
  return (selection) =>
    files.flatMap(({ heading, passages }) =>
      selection.has(heading) ? [heading.text, ...chosenText(passages, selection)] : [],
    );
};
