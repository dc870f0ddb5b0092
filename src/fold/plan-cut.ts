// The conversation stays, and tool output leaves. A cut keeps what is protected, and then goes down a list of what else
// is worth keeping in place. The ledger gets the rest.
import { isAttachment, isModelTurn, type Span, WHOLE } from '../history/block.ts';
import { openingStep } from '../history/protections.ts';
import { recentFrom, taskOf } from '../history/turns.ts';
import { BRIEF_OPENING, LEAST_OPENING, OPENING } from '../passes/old-narration.ts';
import type { Job } from './job.ts';
import { keepLasting } from './keep-lasting.ts';
import { keepProposals, keepReplies } from './keep-replies.ts';
import { keepSalient } from './keep-salient.ts';
import { canCarry, ledgerDemand } from './note.ts';
import { OldTurns } from './old-turns.ts';
import { takesOwnCall } from './own-exchange.ts';
import type { Plan } from './plan.ts';
import { type Keep, type Planning, sizeAfter } from './planning.ts';
import { type Protection, SOFT_LIMIT } from './protect.ts';
import type { FoldState } from './state.ts';
import {
  BRIEF_OPENINGS_FROM,
  LEAST_OPENINGS_FROM,
  LEDGER_FLOOR,
  MOST_KEPT,
  SHARES,
  SQUEEZED_LEDGER,
  STEPS_BETWEEN_CUTS,
} from './tuning.ts';

interface CutPlan {
  readonly plan: Plan;
  readonly ledgerTokens: number;
}

/** Keeps a step whole, with the request that it served, if the plan then stays within `most`. */
function keepWholeWithin({ plan, old }: Planning, span: Span, most: number): boolean {
  if (!old.takeTurnOf(span, most) || plan.tokens + plan.wholePrice(span) > Math.max(most, plan.tokens)) return false;
  plan.keepWhole(span);
  return true;
}

const keepUnseen: Keep = ({ plan, protection }) => void protection.keepUnseen(plan);

/** The steps that the option `recent` asks for. The last one may fill all that is available. */
const keepRecent: Keep = (planning) => {
  const { state, job, limit, available } = planning;
  const start = recentFrom(state, job.context.recent);
  for (const span of state.spans.filter((each) => isModelTurn(each) && each.unit.start >= start).reverse())
    keepWholeWithin(planning, span, span.unit.start >= state.unseenFrom ? available : limit);
};

const keepOpeningStep: Keep = ({ plan, protection: { turns }, available }) => {
  const step = openingStep(turns[turns.length - 1]);
  if (step && plan.tokens + plan.spanPrice(step) <= available) plan.keepSpan(step);
};

/** What the person attached to the latest request, the task in progress and the first request. */
const keepAttachments: Keep = ({ plan, protection: { turns, live }, limit }) => {
  for (const block of [live, taskOf(turns)[0], turns[0]].flatMap(({ request }) => request).filter(isAttachment))
    if (plan.requests.has(block) && plan.tokens + plan.raisePrice(block, WHOLE) <= limit) plan.raise(block, WHOLE);
};

const keepRules: Keep = (planning) => planning.old.takeLasting(sizeAfter(planning, SHARES.rules));
const keepLatestTurns: Keep = (planning) => planning.old.takeLatest(sizeAfter(planning, SHARES.turns));

/** The latest steps, word for word and without a gap. One that showed a credential ends the stretch. */
const keepStretch: Keep = (planning) => {
  const { state, plan, old, target, leastLedger } = planning;
  const most = Math.min(target - leastLedger, sizeAfter(planning, SHARES.stretch));
  for (const span of state.spans.toReversed()) {
    if (!isModelTurn(span)) continue;
    const isSecret = span.blocks.some((block) => state.steps.of(block)?.intent.isSecret);
    if (old.isLeaving(span) || isSecret || !keepWholeWithin(planning, span, most)) return;
    plan.wholeFrom = span.unit.start;
  }
};

const keepMoreTurns: Keep = ({ old, target }) => old.takeLatest(target);

/** Where the notes cannot have a call of their own, they ride in an output that follows the steps that have left. */
const keepCarrier: Keep = ({ plan, old, state, job, limit, target }) => {
  if (takesOwnCall(job, state)) return;
  const most = Math.max(limit, target);
  for (const span of state.spans.toReversed()) {
    if (!span.blocks.some((block) => canCarry(block, plan.trustsGuesses))) continue;
    const isAffordable = (): boolean => old.takeTurnOf(span, most) && plan.tokens + plan.spanPrice(span) <= most;
    if (plan.spans.has(span) || isAffordable()) return plan.keepSpan(span);
  }
};

/** These come before the ledger has its tokens, and those after it share what it leaves. */
const BEFORE_LEDGER: readonly Keep[] = [
  keepUnseen,
  keepRecent,
  keepOpeningStep,
  keepAttachments,
  keepRules,
  keepProposals,
  keepLasting,
  keepLatestTurns,
  keepReplies,
  keepStretch,
];
const AFTER_LEDGER: readonly Keep[] = [keepReplies, keepSalient, keepMoreTurns, keepReplies];

/** The plan with only what is protected. The less room that leaves, the shorter are the openings of old replies. */
function leastPlan(protection: Protection, available: number): Plan {
  let plan = protection.plan(OPENING);
  if (plan.tokens > available * BRIEF_OPENINGS_FROM) plan = protection.plan(BRIEF_OPENING);
  if (plan.tokens > available * LEAST_OPENINGS_FROM) plan = protection.plan(LEAST_OPENING);
  return plan;
}

export function planCut(job: Job, state: FoldState, protection: Protection, available: number): CutPlan {
  const { context } = job;
  const plan = leastPlan(protection, available);
  const open = Math.max(0, available - plan.tokens);
  const demand = context.runs('ledger') ? ledgerDemand(job, state, plan.trustsGuesses) : 0;
  const usualStep = state.steps.tokens / (state.steps.all.length || 1);
  const mostKept = Math.min(MOST_KEPT * open, open - STEPS_BETWEEN_CUTS * usualStep);
  const free = Math.max(open * context.keep, Math.min(demand, context.leastLedger, mostKept));
  const target = plan.tokens + free;
  const least = LEDGER_FLOOR[context.canRecall ? 'withRecall' : 'alone'];
  const leastLedger = context.ledgerShare * Math.min(demand, least.share * free, least.tokens * context.counter.scale);
  const old = new OldTurns(protection, plan);
  const planning = {
    job,
    state,
    protection,
    plan,
    old,
    available,
    limit: available * SOFT_LIMIT,
    free,
    target,
    leastLedger,
  };

  for (const keep of BEFORE_LEDGER) keep(planning);
  const ledgerTokens = Math.max(
    SQUEEZED_LEDGER * leastLedger,
    Math.min(demand, (target - plan.tokens) * context.ledgerShare),
  );
  for (const keep of AFTER_LEDGER) keep({ ...planning, target: target - ledgerTokens, leastLedger: 0 });
  if (ledgerTokens) keepCarrier(planning);
  return { plan, ledgerTokens };
}
