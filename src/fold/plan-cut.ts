// A cut keeps what is protected, then what is recent, then what could not be fetched again, and then what is most
// salient for its size, until it has kept enough.
import { isAttachment, isModelTurn, WHOLE } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { openingStep } from '../history/protections.ts';
import { recentFrom, taskOf } from '../history/turns.ts';
import { BRIEF_OPENING, LEAST_OPENING, OPENING } from '../passes/old-narration.ts';
import { repetitiveResults } from '../passes/repetitive-tools.ts';
import type { Moment } from '../salience/salience.ts';
import { candidatesOf, isUnfit, takeCandidates } from './candidates.ts';
import { keepLasting, keepProposals, keepTaskList } from './lasting.ts';
import { canCarry, ledgerDemand } from './note.ts';
import { OldTurns } from './old-turns.ts';
import type { Plan } from './plan.ts';
import { type Protection, SOFT_LIMIT } from './protect.ts';
import type { FoldState } from './state.ts';

/** Openings get shorter once requests and openings take these shares of the available tokens. */
const BRIEF_FROM = 0.25;
const LEAST_FROM = 0.6;
/** When old turns may leave, the shares of what a cut keeps that go first to standing rules, and to the latest turns. */
const RULES_SHARE = 0.15;
const TURNS_SHARE = 0.3;
/** However much a small ledger could use, a cut leaves no more than this share of the open tokens filled. */
const MOST_KEPT = 0.75;

export interface CutPlan {
  readonly plan: Plan;
  /** The size that the cut aims at, ledger included. */
  readonly target: number;
  readonly ledgerTokens: number;
}

/** Keeps the model's latest steps whole, newest first. The last one may fill all that is available, and the others `limit`. */
function keepRecent(
  plan: Plan,
  old: OldTurns,
  state: FoldState,
  start: number,
  limit: number,
  available: number,
): void {
  for (const span of state.spans.filter((each) => isModelTurn(each) && each.unit.start >= start).reverse()) {
    const most = span.unit.start >= state.unseenFrom ? available : limit;
    if (old.takeTurnOf(span, most) && plan.tokens + plan.wholePrice(span) <= most) plan.keepWhole(span);
  }
}

/** The ledger rides in a tool's output, so one has to stay. */
function keepCarrier(plan: Plan, old: OldTurns, state: FoldState, trustsGuesses: boolean, limit: number): void {
  const carriers = state.spans.filter(({ blocks }) => blocks.some((block) => canCarry(block, trustsGuesses)));
  if (carriers.some((span) => plan.spans.has(span))) return;
  // Among equals the latest is best, since the ledger tells of what came before it.
  const price = (span: (typeof carriers)[number]): number => plan.spanPrice(span) + (old.isLeaving(span) ? limit : 0);
  const cheapest = carriers
    .reverse()
    .sort((a, b) => price(a) - price(b))
    .find((span) => !isUnfit(span, state));
  if (cheapest && old.takeTurnOf(cheapest, limit) && plan.tokens + plan.spanPrice(cheapest) <= limit)
    plan.keepSpan(cheapest);
}

export function planCut(
  state: FoldState,
  protection: Protection,
  moment: Moment,
  available: number,
  context: Context,
): CutPlan {
  const { turns, live, trustsGuesses } = protection;
  let plan = protection.plan(OPENING);
  if (plan.tokens > available * BRIEF_FROM) plan = protection.plan(BRIEF_OPENING);
  if (plan.tokens > available * LEAST_FROM) plan = protection.plan(LEAST_OPENING);
  const old = new OldTurns(protection, plan);

  const open = Math.max(0, available - plan.tokens);
  const demand = context.runs('ledger') ? ledgerDemand(state, trustsGuesses) : 0;
  const free = Math.max(open * context.keep, Math.min(demand, context.leastLedger, MOST_KEPT * open));
  const share = free * context.ledgerShare;
  const ledgerTokens = Math.min(share, demand);
  const target = plan.tokens + free;
  const limit = available * SOFT_LIMIT;

  protection.keepUnseen(plan);
  keepRecent(plan, old, state, recentFrom(state, context.recent), limit, available);
  const step = openingStep(turns[turns.length - 1]);
  if (step && plan.tokens + plan.spanPrice(step) <= available) plan.keepSpan(step);
  for (const block of [live, taskOf(turns)[0], turns[0]].flatMap(({ request }) => request).filter(isAttachment)) {
    if (plan.requests.has(block) && plan.tokens + plan.raisePrice(block, WHOLE) <= limit) plan.raise(block, WHOLE);
  }

  old.takeLasting(Math.min(limit, plan.tokens + free * RULES_SHARE));
  keepProposals(plan, old, turns, free, limit);
  keepLasting(plan, old, state, turns, free, limit);
  keepTaskList(plan, old, state, free);

  // Whole turns have their share even when the recent ones are long. The ledger is what gives way to those.
  const forTurns = Math.max(target - ledgerTokens, Math.min(plan.tokens + free - share, target - share / 2));
  old.takeLatest(Math.min(limit, plan.tokens + free * TURNS_SHARE));
  if (context.runs('repetitive-tools')) plan.repetitive = repetitiveResults(state);
  const salience = state.usage.rank(state, moment, context);
  takeCandidates(plan, candidatesOf(plan, state, salience, context), old, state, forTurns);
  old.takeLatest(forTurns);
  if (ledgerTokens) keepCarrier(plan, old, state, trustsGuesses, Math.max(limit, target));
  return { plan, target, ledgerTokens };
}
