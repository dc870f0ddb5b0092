import { isModelTurn } from '../history/block.ts';
import { Pressure } from '../history/protections.ts';
import { liveTurn, recentFrom, spokenText, type Turn, taskOf, turnsOf } from '../history/turns.ts';
import { blocksOf, measure } from '../history/window.ts';
import { bytesOf } from '../passes/heavy-media.ts';
import { lastResort } from '../passes/last-resort.ts';
import { AFTER_NOTE, AFTER_PLANNING, BEFORE_PLANNING, FOR_BYTES, runPasses } from '../passes/lists.ts';
import { LEAST_OPENING } from '../passes/old-narration.ts';
import type { Job } from './job.ts';
import { joinedMessages } from './join.ts';
import { placeNote, planLedger } from './note.ts';
import type { Plan } from './plan.ts';
import { planCut } from './plan-cut.ts';
import { Protection, protectionFor, withMargin } from './protect.ts';
import { quoteLasting } from './remember.ts';
import { cutInput, type FoldState } from './state.ts';
import { MOST_OF_THE_REST } from './tuning.ts';

const QUESTION_LENGTH = 1000;

/** What the person asked for the task in progress, and last. */
function questionOf(turns: readonly Turn[]): string {
  return [taskOf(turns)[0], liveTurn(turns)].map((turn) => spokenText(turn).slice(-QUESTION_LENGTH)).join('\n');
}

/** The edits that every cut begins with, whatever it goes on to keep. */
export function beginCut({ context }: Job, state: FoldState): void {
  state.note = undefined;
  state.appendices = [];
  state.addedTokens = 0;
  runPasses(BEFORE_PLANNING, state.spans, cutInput(state, context, state.unseenFrom));
  measure(state);
}

/** Makes the window what the plan says, and places the note. */
export function applyPlan(job: Job, state: FoldState, plan: Plan, { turns }: Protection, hasRoom = true): void {
  const { context } = job;
  const input = { plan, question: questionOf(turns), ...cutInput(state, context, recentFrom(state, context.recent)) };
  runPasses(AFTER_PLANNING, state.spans, input);
  placeNote(job, state, plan.trustsGuesses, hasRoom);
  const notesAt = state.note?.kind === 'exchange' ? state.note.carrier.message : undefined;
  runPasses(AFTER_NOTE, state.spans, { notesAt, ...input });
  measure(state);
  state.joined = joinedMessages(job, state);
}

function cutUnseen({ context }: Job, state: FoldState, available: number, spare: number): void {
  if (state.tokens <= available) return;
  const input = cutInput(state, context, state.unseenFrom);
  runPasses([[lastResort]], state.spans, { available, spare, question: questionOf(turnsOf(state)), ...input });
  measure(state);
}

/** Brings the window to well under `available` tokens, or else as low as it goes. `head` is the rest of the budget. */
export function cut(job: Job, state: FoldState, available: number, head: number): void {
  const { context } = job;
  if (context.serverHeld) {
    cutUnseen(job, state, available, 0);
    return;
  }
  beginCut(job, state);
  const spare = (available + head) / 2 - job.headTokens;
  const protection = protectionFor(state, available, spare, context);
  const { plan, ledgerTokens } = planCut(job, state, protection, available);
  applyPlan(job, state, plan, protection);
  // The plan went by estimates. If it was not enough, only what is protected stays, under more and more pressure.
  for (let pressure = protection.pressure; state.tokens > available && pressure <= Pressure.utmost; pressure++) {
    const least = new Protection(state, pressure, available, context);
    if (pressure > protection.pressure && !least.fitting(withMargin(available))) break;
    const smaller = least.keepUnseen(least.plan(LEAST_OPENING));
    // Where a new result has to be shortened anyway, the replies need not make way for it.
    const keepsReplies =
      pressure === protection.pressure && smaller.tokens > withMargin(available) && least.floor < available / 2;
    for (const span of keepsReplies ? plan.narrated : [])
      if (span.unit.kind === 'reply' && smaller.spans.has(span)) smaller.keepNarration(span);
    applyPlan(job, state, smaller, least, keepsReplies);
    cutUnseen(job, state, available, ledgerTokens);
  }
  quoteLasting(job, state, available - state.tokens);
  planLedger(state, Math.min(ledgerTokens, MOST_OF_THE_REST * (available - state.tokens)));
}

/** Brings the window's bytes to well under the limit. Media that cannot be taken out leaves with its exchange. */
export function cutBytes(job: Job, state: FoldState, head: number): void {
  const { context } = job;
  const { maxBytes = Number.POSITIVE_INFINITY } = context;
  runPasses(FOR_BYTES, state.spans, cutInput(state, context, state.unseenFrom));
  measure(state);
  const canCutMore = (): boolean => state.spans.some((span) => isModelTurn(span) && span.unit.end <= state.unseenFrom);
  for (
    let before = Number.POSITIVE_INFINITY;
    bytesOf(blocksOf(state)) > maxBytes && state.tokens < before && canCutMore();
  ) {
    before = state.tokens;
    cut(job, state, state.tokens - 1, head);
  }
}
