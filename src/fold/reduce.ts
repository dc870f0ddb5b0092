// All passes once, by age alone. With no budget to meet and no cache to keep, there is no need for the fold's walk.

import { EXCERPT, isAttachment, isModelTurn, isResult, WHOLE } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { turnsOf } from '../history/turns.ts';
import { measure, type Window } from '../history/window.ts';
import { bookLedger } from '../ledger/host.ts';
import { OPENING } from '../passes/old-narration.ts';
import { repetitiveResults } from '../passes/repetitive-tools.ts';
import { recordBlocks } from '../salience/salience.ts';
import { applyPlan } from './apply.ts';
import { arriveAll } from './arrive.ts';
import { beginCut } from './cut.ts';
import type { Job } from './job.ts';
import { Plan } from './plan.ts';
import { keepSystem, keepTurn, keepUnseen, openingStep } from './protect.ts';

/** In model turns beyond the recent ones: until when a result is an excerpt, and until when its exchange stays. */
const EXCERPT_AGE = 8;
const EXCHANGE_AGE = 40;
const LEDGER_TOKENS = 4000;

function planByAge(window: Window, context: Context): Plan {
  const plan = new Plan(context, OPENING);
  const turns = turnsOf(window);
  keepSystem(plan, window);
  for (const turn of turns) keepTurn(plan, turn, context);
  keepUnseen(plan, window);
  const live = turns[turns.length - 1];
  const step = openingStep(live);
  if (step) plan.keepSpan(step);
  for (const block of [...turns[0].request, ...live.request].filter(isAttachment)) plan.raise(block, WHOLE);
  if (context.runs('repetitive-tools')) plan.repetitive = repetitiveResults(window);

  for (const [back, span] of window.spans.filter(isModelTurn).reverse().entries()) {
    const age = back - context.recent;
    if (age < 0) plan.keepWhole(span);
    else if (age < EXCHANGE_AGE) plan.keepSpan(span);
    for (const block of age < EXCERPT_AGE ? span.blocks.filter(isResult) : []) {
      if (!plan.repetitive.has(block))
        plan.raise(block, plan.priceAt(block, EXCERPT) < block.own.tokens ? EXCERPT : WHOLE);
    }
  }
  return plan;
}

export function reduceByAge(job: Job): Window {
  const { context } = job;
  const window = arriveAll(job);
  if (context.serverHeld) return window;
  const { ledger, tokens } = window;
  beginCut(job, window);
  recordBlocks(window);
  applyPlan(job, window, planByAge(window, context));
  const saved = tokens - (ledger?.tokens ?? 0) - window.tokens;
  if (saved <= 0) {
    // Nothing new has aged, so the notes that came with the request still hold.
    window.ledger = ledger;
    measure(window);
  } else if (context.runs('ledger')) {
    bookLedger(window, Math.min(LEDGER_TOKENS, (ledger?.tokens ?? 0) + saved / 8), context);
  }
  window.cuts.push(job.transcript.messages.length);
  return window;
}
