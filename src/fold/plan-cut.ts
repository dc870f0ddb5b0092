// A cut keeps what is protected, then what is recent, then what is most salient for its size, until it has kept enough.

import { isAttachment, isModelTurn, type Span, WHOLE } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { recentFrom, type Turn, turnsOf } from '../history/turns.ts';
import type { Window } from '../history/window.ts';
import { canHost, ledgerDemand } from '../ledger/host.ts';
import { BRIEF_OPENING, LEAST_OPENING, OPENING } from '../passes/old-narration.ts';
import { repetitiveResults } from '../passes/repetitive-tools.ts';
import { saliences } from '../salience/salience.ts';
import { NOTE_TOKENS } from './note.ts';
import { offersOf, takeOffers } from './offers.ts';
import { OldTurns } from './old-turns.ts';
import { Plan } from './plan.ts';
import { keepSystem, keepTurn, keepUnseen, openingStep } from './protect.ts';

/** What is protected softly may fill this share of the room. Beyond it, the next request would only be cut again. */
const SOFT_LIMIT = 0.7;
/** Openings get shorter once requests and openings take these shares of the room. */
const BRIEF_FROM = 0.25;
const LEAST_FROM = 0.6;
/** When old turns may leave, the share of what a cut keeps that they have first call on. */
const TURN_SHARE = 0.3;

/** The most that the reply before the live request takes of what a cut keeps. */
const PROPOSAL_SHARE = 0.15;

export interface CutPlan {
  readonly plan: Plan;
  /** The size that the cut aims at, ledger included. */
  readonly target: number;
  readonly ledgerTokens: number;
}

/**
 * Whether old turns may leave: system text and requests take more than `spare`, which is what half the budget leaves
 * after the head, or the answers are so dear that even their shortest openings fill the room.
 */
function isCrowded(window: Window, turns: readonly Turn[], room: number, spare: number, context: Context): boolean {
  if (window.protectedTokensSent > spare) return true;
  const plan = new Plan(context, LEAST_OPENING);
  for (const { request, spans } of turns) {
    plan.keepRequest(request.filter((block) => block.message < window.unseenFrom));
    for (const span of spans) if (span.unit.kind === 'reply' && !span.blocks[0].pinned) plan.keepSpan(span);
  }
  return plan.tokens > room * SOFT_LIMIT;
}

/** The least that must stay, and the turns that may leave. */
function protect(window: Window, turns: Turn[], crowded: boolean, opening: number, context: Context): [Plan, OldTurns] {
  const plan = new Plan(context, opening);
  plan.tokens += NOTE_TOKENS * context.counter.scale;
  keepSystem(plan, window);
  const mayLeave = (turn: Turn): boolean => crowded && !turn.held && context.runs('old-turns');
  for (const turn of turns) if (!mayLeave(turn)) keepTurn(plan, turn, context);
  return [plan, new OldTurns(turns.filter(mayLeave), plan, context)];
}

/** Keeps the latest model turns whole, newest first. The last one may fill the room, and the others `limit`. */
function keepRecent(plan: Plan, old: OldTurns, window: Window, start: number, limit: number, room: number): void {
  for (const span of window.spans.filter((each) => isModelTurn(each) && each.unit.start >= start).reverse()) {
    const most = span.unit.start >= window.unseenFrom ? room : limit;
    old.takeBack(most, span);
    if (!old.spans.has(span) && plan.tokens + plan.wholePrice(span) <= most) plan.keepWhole(span);
  }
}

/** A request such as "yes, do the second one" means nothing without the whole of the reply that it answers. */
function keepProposal(plan: Plan, old: OldTurns, turns: readonly Turn[], limit: number): void {
  const reply = turns
    .findLast((turn) => turn !== turns.at(-1) && turn.spans.at(-1)?.unit.kind === 'reply')
    ?.spans.at(-1);
  if (!reply) return;
  old.takeBack(limit, reply);
  if (plan.spans.has(reply) && plan.tokens + plan.narrationPrice(reply) <= limit) plan.keepNarration(reply);
}

/** The ledger rides in a real result, so one has to stay. */
function keepHost(plan: Plan, spans: readonly Span[], limit: number): void {
  const hosts = spans.filter((span) => span.blocks.some(canHost));
  if (!hosts.length || hosts.some((span) => plan.spans.has(span))) return;
  const cheapest = hosts.reduce((best, span) => (plan.spanPrice(span) <= plan.spanPrice(best) ? span : best));
  if (plan.tokens + plan.spanPrice(cheapest) <= limit) plan.keepSpan(cheapest);
}

export function planCut(window: Window, room: number, spare: number, context: Context): CutPlan {
  const turns = turnsOf(window);
  const crowded = isCrowded(window, turns, room, spare, context);
  let [plan, old] = protect(window, turns, crowded, OPENING, context);
  if (plan.tokens > room * BRIEF_FROM) [plan, old] = protect(window, turns, crowded, BRIEF_OPENING, context);
  if (plan.tokens > room * LEAST_FROM) [plan, old] = protect(window, turns, crowded, LEAST_OPENING, context);

  const salience = saliences(window, context);
  const free = Math.max(0, room - plan.tokens) * context.keep;
  const share = free * context.ledgerShare;
  const ledgerTokens = context.runs('ledger') ? Math.min(share, ledgerDemand(window, context)) : 0;
  const target = plan.tokens + free;
  const limit = room * SOFT_LIMIT;

  keepUnseen(plan, window);
  keepRecent(plan, old, window, recentFrom(window, context.recent), limit, room);
  const live = turns[turns.length - 1];
  const step = openingStep(live);
  if (step && plan.tokens + plan.spanPrice(step) <= room) plan.keepSpan(step);
  for (const block of [...live.request, ...turns[0].request].filter(isAttachment)) {
    if (plan.tokens + plan.raisePrice(block, WHOLE) <= limit) plan.raise(block, WHOLE);
  }

  keepProposal(plan, old, turns, Math.min(limit, plan.tokens + free * PROPOSAL_SHARE));

  // Salience has its share even when the recent turns are long. The ledger is what gives way to those.
  const forTurns = Math.max(target - ledgerTokens, Math.min(plan.tokens + free - share, target - share / 2));
  old.takeBack(Math.min(limit, plan.tokens + free * TURN_SHARE));
  if (context.runs('repetitive-tools')) plan.repetitive = repetitiveResults(window);
  takeOffers(plan, offersOf(plan, window, salience, context), old.spans, forTurns);
  old.takeBack(forTurns);
  const staying = window.spans.filter((span) => !old.spans.has(span));
  if (ledgerTokens) keepHost(plan, staying, limit);
  return { plan, target, ledgerTokens };
}

/**
 * Only what is protected, for when a cut has not been enough. A long new request can crowd out old turns by itself,
 * but they do not leave for one that is too long to fit without them.
 */
export function planFloor(window: Window, room: number, spare: number, context: Context): Plan {
  const turns = turnsOf(window);
  const floor = (crowded: boolean): Plan => protect(window, turns, crowded, LEAST_OPENING, context)[0];
  const wasCrowded = isCrowded(window, turns, room, spare, context);
  const plan = floor(wasCrowded || (window.protectedTokens > spare && floor(true).tokens <= room));
  keepUnseen(plan, window);
  return plan;
}
