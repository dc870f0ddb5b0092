// What a cut keeps whatever its salience.
import { isAttachment, isModelTurn, isResult, type Span, WHOLE } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import type { Turn } from '../history/turns.ts';
import type { Window } from '../history/window.ts';
import type { Plan } from './plan.ts';

/** Keeps a request with the opening of each answer, and with the exchanges that cannot leave. */
export function keepTurn(plan: Plan, turn: Turn, context: Context): void {
  plan.keepRequest(turn.request);
  for (const span of turn.spans) if (mustStay(span, context)) plan.keepSpan(span);
}

export function turnPrice(plan: Plan, turn: Turn, context: Context): number {
  const spans = turn.spans.reduce((sum, span) => sum + (mustStay(span, context) ? plan.spanPrice(span) : 0), 0);
  return plan.requestPrice(turn.request) + spans;
}

function mustStay({ unit, blocks }: Span, context: Context): boolean {
  return (
    unit.kind === 'reply' || unit.anchored || !context.runs('whole-exchanges') || blocks.some((block) => block.pinned)
  );
}

export function keepSystem(plan: Plan, window: Window): void {
  for (const span of window.spans) if (!isModelTurn(span) && !span.isNote) plan.keepSpan(span);
}

/** Keeps all that the model has not been sent yet. Its own latest words it has seen, so they may still be shortened. */
export function keepUnseen(plan: Plan, window: Window): void {
  for (const span of window.spans) {
    if (span.unit.end <= window.unseenFrom) continue;
    if (span.unit.kind === 'exchange' || span === window.spans.at(-1)) plan.keepSpan(span);
    if (span === window.spans.at(-1) && window.spans.at(-1)?.blocks.at(-1)?.fromModel) plan.keepNarration(span);
    for (const block of span.blocks) if (isResult(block) || isAttachment(block)) plan.raise(block, WHOLE);
  }
}

/**
 * Providers expect the open tool round to start with a signed step. Unless every step is signed, only keeping the first
 * makes sure of that.
 */
export function openingStep({ spans }: Turn): Span | undefined {
  const signed = spans.filter(({ blocks }) => blocks.some(({ part }) => part.signed));
  return (signed.length === 1 || signed.length < spans.length) &&
    signed[0] === spans[0] &&
    spans[0].unit.kind === 'exchange'
    ? spans[0]
    : undefined;
}
