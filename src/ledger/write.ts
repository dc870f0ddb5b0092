// Writes the ledger: an outline of the steps that have left, then the task list and the files as those steps left them.
// Each cut writes it afresh from the original steps, so repeated cuts do not wear an entry down.
import { type Block, isOutput, referenceTo } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { Files } from '../history/files.ts';
import { type LookUp, stepOfLookUp } from '../history/look-up.ts';
import type { Step } from '../history/step.ts';
import { momentAfter } from '../salience/moment.ts';
import { code } from './code.ts';
import type { Draft } from './draft.ts';
import { LaterCommands } from './later-commands.ts';
import { outline } from './outline.ts';
import { Selection } from './selection.ts';
import { taskList } from './tasks.ts';
import { HORIZON, LINES_WITH_RECALL, OPENED, SHARES } from './tuning.ts';

interface Sources {
  /** All blocks and steps up to the cut. */
  readonly blocks: readonly Block[];
  readonly steps: readonly Step[];
  readonly lookUps: readonly LookUp[];
  /** The message before which the notes stand. */
  readonly place: number;
  /** Whether messages may have other numbers in the caller's own history, so that a reference needs its check. */
  readonly isRenumbered: boolean;
  /** The blocks that the cut left whole. */
  readonly whole: ReadonlySet<Block>;
}

function draftOf(sources: Sources, tokens: number, context: Context): Draft {
  const { blocks, steps: recorded, lookUps, place, isRenumbered, whole } = sources;
  const askedAt = (at: number): string => recorded.findLast(({ message }) => message <= at)?.asked ?? '';
  const hidden = lookUps.map((lookUp) => stepOfLookUp(lookUp, askedAt(lookUp.at)));
  const steps = [...recorded, ...hidden].sort((a, b) => a.message - b.message);
  const visibleLines = new Set<number>();
  for (const block of whole) if (isOutput(block)) for (const line of block.own.text.scan.lines) visibleLines.add(line);
  const moment = momentAfter(blocks, context, OPENED.perToken * tokens);
  const earlier = steps.filter(({ message }) => message < place);
  const citation = ({ output, call = output, reference }: Step): string =>
    `[${isRenumbered && call ? referenceTo(call) : reference}]`;
  return {
    steps: earlier,
    citation,
    laterCommands: new LaterCommands(earlier, citation),
    asked: steps.at(-1)?.asked,
    isGone: ({ call, output = call }) => !output || !whole.has(output),
    told: new Set(),
    files: new Files(steps),
    lookedUp: new Set(lookUps.flatMap(({ found }) => found)),
    visibleLines,
    moment: { ...moment, halfLife: HORIZON * moment.halfLife },
    context,
    tokens,
    candidates: { reports: [], lines: [], code: [], outputs: [], remarks: [] },
  };
}

function select({ candidates, tokens, context }: Draft): Selection {
  const selection = new Selection(context.counter);
  for (const list of Object.values(candidates)) list.sort((a, b) => b.value - a.value);
  const { reports, lines, code, outputs } = SHARES;
  selection.fill(candidates.reports, reports * tokens);
  const [start, rest] = [selection.tokens, tokens - selection.tokens];
  selection.fill(candidates.lines, start + rest * (context.canRecall ? LINES_WITH_RECALL : lines));
  selection.fill(candidates.code, start + rest * (lines + code));
  // A report that was too large for its own share is still worth more than an ordinary output.
  for (const list of [candidates.reports, candidates.outputs])
    selection.fill(list, start + rest * (lines + code + outputs));
  selection.fill(candidates.remarks, tokens);
  for (const list of Object.values(candidates)) selection.fill(list, tokens);
  return selection;
}

/** The ledger's text within `tokens`, which may be nothing. `sizeOf` gives what a text costs where it will stand. */
export function writeLedger(
  sources: Sources,
  tokens: number,
  context: Context,
  sizeOf: (ledger: string) => number,
): string {
  const draft = draftOf(sources, tokens, context);
  // The outline comes first, but has to know which steps the others tell of.
  const writeCode = code(draft);
  const writeTasks = taskList(draft);
  const writeOutline = outline(draft);
  const selection = select(draft);
  const lines = (): string[] => [
    ...writeOutline(selection),
    ...writeTasks(selection),
    ...writeCode(selection),
    ...draft.laterCommands.write(selection),
  ];
  // The pieces were counted one by one, and without the frame and the gaps between them.
  for (;;) {
    // A call's arguments may hold half of a surrogate pair as an escape, which providers refuse as a character.
    const ledger = lines().join('\n').toWellFormed();
    const excess = ledger ? sizeOf(ledger) - tokens : 0;
    if (excess <= 0) return ledger;
    selection.shed(excess);
  }
}
