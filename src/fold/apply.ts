import {
  type Block,
  type Cause,
  isAttachment,
  isEditableResult,
  isModelTurn,
  isRequest,
  isResult,
  LINE,
  type Span,
} from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { recentFrom } from '../history/turns.ts';
import { blocksOf, measure, omit, removeFrom, type Window } from '../history/window.ts';
import { age } from '../passes/ageing.ts';
import { detachCalls, opensWithReasoning } from '../passes/detached-calls.ts';
import { referRepeats } from '../passes/exact-repeats.ts';
import { removeAttachment } from '../passes/old-media.ts';
import { shortenNarration } from '../passes/old-narration.ts';
import { removeEchoes } from '../passes/repeated-messages.ts';
import { leaveSupersededLines } from '../passes/superseded-lines.ts';
import { tidyOldText } from '../passes/tidy.ts';
import type { Job } from './job.ts';
import { placeNote } from './note.ts';
import type { Plan } from './plan.ts';

const EXCHANGE: Cause = { pass: 'whole-exchanges', reason: 'an old call leaves with its result', lossless: false };
const TURN: Cause = { pass: 'old-turns', reason: 'an old request leaves with its answer', lossless: false };
const AGED: Cause = { pass: 'ageing', reason: 'an old result steps down', lossless: false };
const OUTLIVED: Cause = { pass: 'superseded-lines', reason: 'the result that repeated it has gone', lossless: false };
const REPETITIVE: Cause = { pass: 'repetitive-tools', reason: 'an old result of a much-called tool', lossless: false };

function markLeft(block: Block): void {
  for (const topic of (block.call ?? block).topics ?? []) topic.hasLeft = true;
}

function removeUnplanned(window: Window, span: Span, plan: Plan, context: Context): void {
  const count = span.blocks.length;
  removeFrom(window, span, (block) => {
    if (isRequest(block, span)) return plan.requests.has(block) ? undefined : TURN;
    if (!isModelTurn(span) || plan.spans.has(span)) return undefined;
    markLeft(block);
    return span.unit.kind === 'exchange' && context.runs('whole-exchanges') ? EXCHANGE : TURN;
  });
  if (span.blocks.length < count) omit(window, span);
}

/** Makes the window what the plan says, and then settles all that depends on what is left. The ledger is not placed. */
export function applyPlan(job: Job, window: Window, plan: Plan): void {
  const { context } = job;
  const results = blocksOf(window).filter(isResult);
  const before = results.map((block) => block.own);
  const wasLost = window.lostReasoning;
  window.lostReasoning = false;
  for (const span of window.spans) {
    const hadReasoning = opensWithReasoning(span);
    removeUnplanned(window, span, plan, context);
    detachCalls(window, span, hadReasoning);
    const isShortened = isModelTurn(span) && plan.spans.has(span) && !plan.narrated.has(span);
    if (isShortened && context.runs('old-narration')) shortenNarration(window, span, plan.opening);
    if (isShortened && context.runs('repeated-messages')) removeEchoes(window, span);
    for (const block of span.blocks) {
      const level = plan.levelOf(block);
      if (level >= block.own.level) continue;
      if (isAttachment(block)) removeAttachment(block, context);
      else age(block, level, plan.repetitive.has(block) ? REPETITIVE : AGED, context);
      markLeft(block);
    }
  }
  window.lostReasoning ||= wasLost;
  window.spans = window.spans.filter((span) => span.blocks.length);

  // What an earlier compaction left to a later result may just have gone from there.
  const kept = new Set(blocksOf(window));
  const changed = results.findLastIndex((block, at) => !kept.has(block) || block.own !== before[at]);
  for (const block of results.slice(0, Math.max(0, changed))) {
    if (block.leansOnLater && isEditableResult(block)) age(block, LINE, OUTLIVED, context);
  }

  const start = recentFrom(window, context.recent);
  tidyOldText(window, start, context);
  referRepeats(window, context);
  for (const block of results)
    if (block.message >= start && kept.has(block)) window.stubs.fill(block, window.repeats, context);
  if (context.runs('superseded-lines')) leaveSupersededLines(window, (block) => block.message < start, context);
  placeNote(job, window);
  measure(window);
}
