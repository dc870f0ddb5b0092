// A cut keeps what is protected, then what is recent, then what is most salient for its size, until it has kept enough.
import { canHost, ledgerDemand } from '../ledger/host.ts';
import { BRIEF_OPENING, OPENING } from '../passes/old-narration.ts';
import { repetitiveResults } from '../passes/repetitive-tools.ts';
import { type Salience, saliences } from '../salience/salience.ts';
import { type Block, EXCERPT, isModelTurn, isResult, type Level, type Span, WHOLE } from './block.ts';
import type { Context } from './context.ts';
import { NOTE_TOKENS } from './note.ts';
import { Plan } from './plan.ts';
import { isAttachment, keepSystem, keepTurn, keepUnseen, openingStep, turnPrice } from './protect.ts';
import { recentFrom, type Turn, turnsOf } from './turns.ts';
import type { Window } from './window.ts';

const T = (globalThis as any).T ?? {};
/** Recent turns may fill this share of the room. Beyond it, the next request would only be cut again. */
const RECENT_LIMIT = T.recentLimit ?? 0.85;
/** Openings are made brief once requests and openings take this share of the room. */
const BRIEF_FROM = T.briefFrom ?? 0.35;
/** When old turns may leave, the share of the free room that they have first call on. */
const TURN_SHARE = 0.4;
/** Salience is per token, with some allowance for a long text holding more than a short one. */
const SIZE_EXPONENT = T.alpha ?? 0.25;
const EXCERPT_WORTH = T.ex ?? 0.4;
const REPETITIVE_WORTH = T.rep ?? 0.5;
const IN_USE = 0.5;

export interface CutPlan {
  readonly plan: Plan;
  /** The size that the cut aims at, ledger included. */
  readonly target: number;
  readonly ledgerTokens: number;
}

interface Offer {
  readonly worth: number;
  readonly span: Span;
  /** Without a block, the offer is the span's narration. */
  readonly block?: Block;
  readonly level: Level;
}

/** The least that must stay, and the turns that may leave, newest first. */
function protect(
  window: Window,
  turns: readonly Turn[],
  crowded: boolean,
  opening: number,
  context: Context,
): [Plan, Turn[]] {
  const plan = new Plan(context, opening);
  plan.tokens += NOTE_TOKENS;
  keepSystem(plan, window);
  const mayLeave = (turn: Turn): boolean => crowded && !turn.held && context.runs('old-turns');
  for (const turn of turns) if (!mayLeave(turn)) keepTurn(plan, turn, context);
  return [plan, turns.filter(mayLeave).reverse()];
}

/** `spare` is what half the budget leaves after the head. Protected text beyond it is crowding out all else. */
export function planFloor(window: Window, spare: number, context: Context): Plan {
  const [plan] = protect(window, turnsOf(window), window.protectedTokens > spare, BRIEF_OPENING, context);
  keepUnseen(plan, window);
  return plan;
}

function offersOf(plan: Plan, window: Window, salience: ReadonlyMap<Block, Salience>, context: Context): Offer[] {
  const offers: Offer[] = [];
  for (const span of window.spans) {
    const base = plan.spanPrice(span);
    const scoreOf = (block: Block): number => Math.max(0.001, salience.get(block)?.score ?? 0);
    const own = span.blocks.reduce((best, block) => (block.fromModel ? Math.max(best, scoreOf(block)) : best), 0);
    const offer = (score: number, tokens: number, level: Level, block?: Block): void =>
      void offers.push({ worth: score / (base + tokens + 1) ** SIZE_EXPONENT, span, block, level });
    if (isModelTurn(span))
      offer(own * (span.unit.kind === 'reply' ? (T.reply ?? 1) : (T.narr ?? 0.3)), plan.narrationPrice(span), WHOLE);
    for (const block of span.blocks) {
      if ((!isResult(block) && !isAttachment(block)) || window.stubs.has(block)) continue;
      const yields = plan.repetitive.has(block) && (salience.get(block)?.utility ?? 0) < IN_USE;
      // A short result, such as a confirmation, is worth what its call is worth.
      const score = (block.own.tokens < base ? own : scoreOf(block)) * (yields ? REPETITIVE_WORTH : 1);
      if (!block.leansOnLater) offer(score, plan.raisePrice(block, WHOLE), WHOLE, block);
      if (
        isResult(block) &&
        block.own.level === WHOLE &&
        context.runs('ageing') &&
        plan.priceAt(block, EXCERPT) < block.own.tokens / 1.5
      ) {
        offer(score * EXCERPT_WORTH, plan.raisePrice(block, EXCERPT), EXCERPT, block);
      }
    }
  }
  return offers.sort((a, b) => b.worth - a.worth);
}

function takeOffers(plan: Plan, offers: readonly Offer[], inKeptTurn: (span: Span) => boolean, limit: number): void {
  for (const { span, block, level } of offers) {
    if (block && isAttachment(block) ? !plan.requests.has(block) : !inKeptTurn(span)) continue;
    if (!block && !plan.spans.has(span)) continue;
    const needsSpan = block !== undefined && isResult(block);
    const price =
      (needsSpan ? plan.spanPrice(span) : 0) + (block ? plan.raisePrice(block, level) : plan.narrationPrice(span));
    if (price > 0 && plan.tokens + price > limit) continue;
    if (needsSpan) plan.keepSpan(span);
    if (block) plan.raise(block, level);
    else plan.keepNarration(span);
  }
}

export function planCut(window: Window, room: number, spare: number, context: Context): CutPlan {
  const turns = turnsOf(window);
  const crowded = window.protectedTokensSent > spare;
  let [plan, waiting] = protect(window, turns, crowded, OPENING, context);
  if (plan.tokens > room * BRIEF_FROM) [plan, waiting] = protect(window, turns, crowded, BRIEF_OPENING, context);
  const free = Math.max(0, room - plan.tokens) * context.keep;
  const target = plan.tokens + free;
  const salience = saliences(window, context);
  const ledgerTokens = context.runs('ledger') ? Math.min(free * context.ledgerShare, ledgerDemand(window, context)) : 0;
  keepUnseen(plan, window);

  const left = new Set(waiting.flatMap((turn) => turn.spans));
  let taken = 0;
  const takeTurn = (limit: number): boolean => {
    const turn = waiting[taken];
    if (!turn || plan.tokens + turnPrice(plan, turn, context) > limit) return false;
    keepTurn(plan, turn, context);
    for (const span of turn.spans) left.delete(span);
    taken++;
    return true;
  };

  const limit = room * RECENT_LIMIT;
  const recentLimit = Math.min(limit, target + (room - target) * (T.rl ?? 0.3) - ledgerTokens * (T.rl2 ?? 0.5));
  const start = recentFrom(window, context.recent);
  for (const span of window.spans.filter((each) => isModelTurn(each) && each.unit.start >= start).reverse()) {
    const most = span.unit.end > window.unseenFrom ? room : recentLimit;
    while (left.has(span) && takeTurn(most));
    if (!left.has(span) && plan.tokens + plan.wholePrice(span) <= most) plan.keepWhole(span);
  }
  const live = turns[turns.length - 1];
  const step = openingStep(live);
  if (step && plan.tokens + plan.spanPrice(step) <= room) plan.keepSpan(step);
  for (const block of [...live.request, ...turns[0].request].filter(isAttachment)) {
    if (plan.tokens + plan.raisePrice(block, WHOLE) <= limit) plan.raise(block, WHOLE);
  }

  const turnLimit = Math.min(limit, plan.tokens + free * TURN_SHARE);
  while (takeTurn(turnLimit));
  if (context.runs('repetitive-tools')) plan.repetitive = repetitiveResults(window);
  const offers = offersOf(plan, window, salience, context);
  takeOffers(plan, offers, (span) => !left.has(span), target - ledgerTokens);
  while (takeTurn(target - ledgerTokens));

  if (ledgerTokens)
    keepHost(
      plan,
      window.spans.filter((span) => !left.has(span)),
      limit,
    );
  return { plan, target, ledgerTokens };
}

/** The ledger rides in a real result, so one has to stay. */
export function keepHost(plan: Plan, spans: readonly Span[], limit: number): void {
  const hosts = spans.filter((span) => span.blocks.some(canHost));
  const [cheapest] = hosts.sort((a, b) => plan.spanPrice(a) - plan.spanPrice(b));
  if (cheapest && plan.tokens + plan.spanPrice(cheapest) <= limit) plan.keepSpan(cheapest);
}
