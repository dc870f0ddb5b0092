// All passes once, by age alone. With no budget to meet and no cache to keep, there is no need for the fold's walk.

import { EXCERPT, isAttachment, isModelTurn, isResult, WHOLE } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { openingStep, Pressure } from '../history/protections.ts';
import { tokensOf } from '../history/window.ts';
import { OPENING } from '../passes/old-narration.ts';
import { repetitiveResults } from '../passes/repetitive-tools.ts';
import { arriveAll } from './arrive.ts';
import { applyPlan, beginCut } from './cut.ts';
import type { Job } from './job.ts';
import { lastingOutputs } from './keep-lasting.ts';
import { planLedger } from './note.ts';
import type { Plan } from './plan.ts';
import { Protection } from './protect.ts';
import type { FoldState } from './state.ts';
import { BY_AGE } from './tuning.ts';

function planByAge(state: FoldState, protection: Protection, context: Context): Plan {
  const plan = protection.keepUnseen(protection.plan(OPENING));
  const { turns, live } = protection;
  const step = openingStep(turns[turns.length - 1]);
  if (step) plan.keepSpan(step);
  for (const block of [...turns[0].request, ...live.request].filter(isAttachment)) plan.raise(block, WHOLE);
  if (context.runs('repetitive-tools')) plan.repetitive = repetitiveResults(state);

  const lasting = new Set(lastingOutputs(state).map(({ span }) => span));
  for (const [back, span] of state.spans.filter(isModelTurn).reverse().entries()) {
    const age = back - context.recent;
    if (age < 0 || lasting.has(span)) plan.keepWhole(span);
    else if (age < BY_AGE.exchange) plan.keepSpan(span);
    for (const block of age < BY_AGE.excerpt ? span.blocks.filter(isResult) : []) {
      if (!plan.repetitive.has(block))
        plan.raise(block, plan.priceAt(block, EXCERPT) < block.own.tokens ? EXCERPT : WHOLE);
    }
  }
  return plan;
}

export function reduceByAge(job: Job): FoldState {
  const { context } = job;
  const state = arriveAll(job);
  if (context.serverHeld) return state;
  const earlierNotes = state.blocks.reduce((sum, { noteTokens }) => sum + noteTokens, 0);
  const before = state.tokens - earlierNotes;
  beginCut(job, state);
  const ownTokens =
    before -
    tokensOf(
      state.removed.flatMap(({ block, cause }) => (cause.pass === 'note' ? { ...block, earlierNote: undefined } : [])),
    );
  const protection = new Protection(state, Pressure.none, Number.POSITIVE_INFINITY, context);
  applyPlan(job, state, planByAge(state, protection, context), protection);
  const saved = ownTokens - (state.tokens - state.addedTokens);
  // If nothing new has aged, the note that came with the request still holds.
  if (saved <= 0) return arriveAll(job);
  if (context.runs('ledger')) planLedger(state, Math.min(BY_AGE.ledgerTokens, earlierNotes + saved / 8));
  state.cuts.push(job.transcript.messages.length);
  return state;
}
