// Runs of lines that a later, visible result repeats leave the older copy. The newest stays whole.
import { type Block, EXCERPT, edited, isEditableResult, isResult, referenceTo, WHOLE } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import type { Text } from '../history/text.ts';
import { blocksOf, type Window } from '../history/window.ts';
import { plural } from '../text/clip.ts';
import { citation, gap, isRunCount, seal } from '../text/markers.ts';

const MIN_LINES = 5;
const MIN_CHARACTERS = 200;
const SAYS = 'Lines that a later result repeats were left out';

interface Run {
  readonly line: number;
  readonly length: number;
}

export const isSupersededMarker = (says: string): boolean => says.startsWith(SAYS);

const lineStart = ({ value, scan }: Text, line: number): number =>
  line === 0 ? 0 : value.indexOf('\n', scan.lineSpans[2 * line - 1]) + 1;

function lineBody({ value, scan }: Text, line: number): string {
  const feed = value.indexOf('\n', scan.lineSpans[2 * line + 1]);
  return value.slice(scan.lineSpans[2 * line], feed < 0 ? value.length : feed);
}

const gutterOf = (text: Text, line: number): string =>
  text.value.slice(lineStart(text, line), text.scan.lineSpans[2 * line]);

/** How many lines really match. Numbers may differ only if they count up, as line numbers do and a column of data may not. */
function confirmed(older: Text, later: Text, { line, length }: Run, laterLine: number): number {
  const first = Number.parseInt(gutterOf(older, line), 10);
  for (let i = 0; i < length; i++) {
    const gutter = gutterOf(older, line + i);
    const isNumbering =
      gutter === gutterOf(later, laterLine + i) || !gutter || Number.parseInt(gutter, 10) === first + i;
    if (!isNumbering || lineBody(older, line + i) !== lineBody(later, laterLine + i)) return i;
  }
  return length;
}

function leaveOut(block: Block, runs: readonly Run[], context: Context): void {
  const lines = block.own.text.value.split('\n');
  const kept: string[][] = [];
  let next = 0;
  for (const { line, length: matched } of runs.toSorted((a, b) => a.line - b.line)) {
    const length = matched - (isRunCount(lines[line + matched]) ? 1 : 0);
    if (lines.slice(line, line + length).join('').length < MIN_CHARACTERS) continue;
    kept.push(lines.slice(next, line), [gap(`${plural(length, 'line')} repeated in a later result`)]);
    next = line + length;
  }
  if (!kept.length) return;
  const reference = referenceTo(block);
  const body = [...kept, lines.slice(next)].flat().join('\n');
  const text = seal(
    { body, says: `${SAYS}; ${citation(reference, context.canRecall)}` },
    block.part.id ?? '',
    context.kernels,
  );
  const cause = {
    pass: 'superseded-lines',
    reason: 'a later result repeats these lines',
    lossless: false,
    reference,
  } as const;
  const view = edited(block.own, text, cause, EXCERPT);
  if (view.tokens < block.own.tokens) block.shown = view;
}

/** Runs after all else in a cut, on what is left visible, so that the later copy is sure to be there. */
export function leaveSupersededLines(window: Window, isOld: (block: Block) => boolean, context: Context): void {
  const visible = blocksOf(window).filter(
    (block) =>
      isResult(block) &&
      block.shown === block.own &&
      block.own.level === WHOLE &&
      block.own.text.value.length >= MIN_CHARACTERS,
  );
  const runsOf = new Map<Block, Run[]>();
  for (const run of context.kernels.sharedRuns(
    visible.map(({ own }) => own.text.scan.lines),
    MIN_LINES,
  )) {
    const [block, later] = [visible[run.text], visible[run.laterText]];
    if (!isEditableResult(block) || !isOld(block) || window.repeats.isReferent(block) || later.part.failed) continue;
    const length = confirmed(block.own.text, later.own.text, run, run.laterLine);
    if (length < MIN_LINES) continue;
    if (!runsOf.has(block)) runsOf.set(block, []);
    runsOf.get(block)?.push({ line: run.line, length });
  }
  for (const [block, runs] of runsOf) leaveOut(block, runs, context);
}
