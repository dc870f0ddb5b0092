// Runs of lines that a later, visible result repeats leave the older copy. The newest stays whole.
import {
  type Block,
  type Cause,
  EXCERPT,
  edited,
  isEditableResult,
  isResult,
  referenceTo,
  WHOLE,
} from '../history/block.ts';
import type { Change } from '../history/changes.ts';
import type { Context } from '../history/context.ts';
import type { Text } from '../history/text.ts';
import { blocksWhere } from '../history/window.ts';
import { plural } from '../text/clip.ts';
import { citation, gap, isRunCount, seal } from '../text/markers.ts';
import { asLine } from './ageing.ts';
import type { Pass } from './pass.ts';
import { MIN_CHARACTERS, MIN_LINES } from './tuning.ts';

const SAYS = 'Lines that a later result repeats were left out';
const OUTLIVED: Cause = { pass: 'superseded-lines', reason: 'the result that repeated it has gone', lossless: false };

interface Run {
  readonly line: number;
  readonly length: number;
}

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

function leaveOut(block: Block, runs: readonly Run[], context: Context): Change[] {
  const lines = block.own.text.value.split('\n');
  const kept: string[][] = [];
  let next = 0;
  for (const { line, length: matched } of runs.toSorted((a, b) => a.line - b.line)) {
    const length = matched - (isRunCount(lines[line + matched]) ? 1 : 0);
    if (lines.slice(line, line + length).join('').length < MIN_CHARACTERS) continue;
    kept.push(lines.slice(next, line), [gap(`${plural(length, 'line')} repeated in a later result`)]);
    next = line + length;
  }
  if (!kept.length) return [];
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
  const form = edited(block.own, text, cause, EXCERPT);
  return form.tokens < block.own.tokens ? [{ kind: 'show', block, form }] : [];
}

/** Runs after all else in a cut, on what is left visible, so that the later copy is sure to be there. */
export const supersededLines: Pass = (spans, { repeats, recentFrom, plan, context }) => {
  const isOld = (block: Block): boolean =>
    isEditableResult(block) && block.message < Math.min(recentFrom, plan.wholeFrom);
  const visible = blocksWhere(
    spans,
    (block) =>
      isResult(block) &&
      block.shown === block.own &&
      block.own.level === WHOLE &&
      block.own.text.value.length >= MIN_CHARACTERS,
  );
  if (!visible.some(isOld)) return [];
  const runsOf = new Map<Block, Run[]>();
  for (const run of context.kernels.sharedRuns(
    visible.map(({ own }) => own.text.scan.lines),
    MIN_LINES,
  )) {
    const [block, later] = [visible[run.text], visible[run.laterText]];
    if (!isOld(block) || repeats.isReferent(block) || later.part.failed) continue;
    const length = confirmed(block.own.text, later.own.text, run, run.laterLine);
    if (length < MIN_LINES) continue;
    if (!runsOf.has(block)) runsOf.set(block, []);
    runsOf.get(block)?.push({ line: run.line, length });
  }
  return [...runsOf].flatMap(([block, runs]) => leaveOut(block, runs, context));
};

/** In output that was fed back, the later result that a block's lines were left to may since have lost them. */
export const outlivedLines: Pass = (spans, { window, context }) => {
  const results = blocksWhere(spans, isResult);
  const leaning = results.filter((block) => isEditableResult(block) && block.marker?.startsWith(SAYS));
  if (!leaning.length) return [];
  const lost = [...window.removed.map(({ block }) => block).filter(isResult), ...results.filter(({ full }) => full)];
  const isBefore = (block: Block, later: Block): boolean =>
    (block.message - later.message || block.index - later.index) < 0;
  const last = lost.reduce((latest, block) => (isBefore(latest, block) ? block : latest), leaning[0]);
  return leaning
    .filter((block) => isBefore(block, last))
    .map((block): Change => ({ kind: 'shorten', block, form: asLine(block, OUTLIVED, context) }));
};
