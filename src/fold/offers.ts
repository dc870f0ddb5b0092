// What a cut may keep beyond what is protected, best first: low salience for its size yields first.

import {
  type Block,
  EXCERPT,
  isAttachment,
  isModelTurn,
  isResult,
  type Level,
  type Span,
  WHOLE,
} from '../history/block.ts';
import type { Context } from '../history/context.ts';
import type { Window } from '../history/window.ts';
import type { Salience } from '../salience/salience.ts';
import type { Plan } from './plan.ts';

/** What these are worth beside a whole result of the same salience. */
const EXCERPT_WORTH = 0.5;
const NARRATION_WORTH = 0.3;
const REPETITIVE_WORTH = 0.5;
/** From this utility on, a result counts as in use, however often its tool is called. */
const IN_USE = 0.5;
/** A result gets an excerpt only if it is this many times as long. */
const LEAST_SHRINKAGE = 1.5;
const LEAST_SCORE = 0.001;

export interface Offer {
  readonly worth: number;
  readonly span: Span;
  /** Without a block, the offer is to keep the span's narration whole. */
  readonly block: Block | undefined;
  readonly level: Level;
}

/** A long text holds more than a short one, so size counts by its fourth root. In full, only scraps would stay. */
const perSize = (score: number, tokens: number): number => score / Math.sqrt(Math.sqrt(tokens + 1));

export function offersOf(
  plan: Plan,
  window: Window,
  salience: ReadonlyMap<Block, Salience>,
  context: Context,
): Offer[] {
  const offers: Offer[] = [];
  const scoreOf = (block: Block): number => Math.max(LEAST_SCORE, salience.get(block)?.score ?? 0);
  for (const span of window.spans) {
    const base = plan.spanPrice(span);
    let own = 0;
    for (const block of span.blocks) if (block.fromModel) own = Math.max(own, scoreOf(block));
    if (isModelTurn(span)) {
      const score = span.unit.kind === 'reply' ? own : own * NARRATION_WORTH;
      offers.push({ worth: perSize(score, base + plan.narrationPrice(span)), span, block: undefined, level: WHOLE });
    }
    for (const block of span.blocks) {
      if ((!isResult(block) && !isAttachment(block)) || window.stubs.has(block)) continue;
      const yields = plan.repetitive.has(block) && (salience.get(block)?.utility ?? 0) < IN_USE;
      // A short result, such as a confirmation, is worth what its call is worth.
      const score = (block.own.tokens < base ? own : scoreOf(block)) * (yields ? REPETITIVE_WORTH : 1);
      offers.push({ worth: perSize(score, base + plan.raisePrice(block, WHOLE)), span, block, level: WHOLE });
      const mayAge = isResult(block) && block.own.level === WHOLE && context.runs('ageing');
      if (mayAge && plan.priceAt(block, EXCERPT) * LEAST_SHRINKAGE < block.own.tokens) {
        const worth = perSize(score * EXCERPT_WORTH, base + plan.raisePrice(block, EXCERPT));
        offers.push({ worth, span, block, level: EXCERPT });
      }
    }
  }
  return offers.sort((a, b) => b.worth - a.worth);
}

/** Takes each offer that still fits in `limit`, but none from the spans of turns that are leaving. */
export function takeOffers(plan: Plan, offers: readonly Offer[], leaving: ReadonlySet<Span>, limit: number): void {
  const affords = (price: number): boolean => price === 0 || plan.tokens + price <= limit;
  for (const { span, block, level } of offers) {
    if (!block) {
      if (plan.spans.has(span) && affords(plan.narrationPrice(span))) plan.keepNarration(span);
    } else if (!isResult(block)) {
      if (plan.requests.has(block) && affords(plan.raisePrice(block, level))) plan.raise(block, level);
    } else if (!leaving.has(span) && affords(plan.spanPrice(span) + plan.raisePrice(block, level))) {
      plan.keepSpan(span);
      plan.raise(block, level);
    }
  }
}
