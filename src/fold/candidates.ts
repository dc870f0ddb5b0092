// What a cut may keep in place beyond what is protected, best first: low salience for its size yields first.
import {
  type Block,
  EXCERPT,
  isAttachment,
  isModelTurn,
  isOutput,
  type Level,
  type Span,
  WHOLE,
} from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { perText } from '../history/text.ts';
import type { Salience } from '../salience/salience.ts';
import { holdsSecret } from '../text/secrets.ts';
import type { OldTurns } from './old-turns.ts';
import type { Plan } from './plan.ts';
import type { FoldState } from './state.ts';

/** What these are worth beside a whole result of the same salience. */
const EXCERPT_WEIGHT = 0.5;
const NARRATION_WEIGHT = 0.3;
const REPETITIVE_WEIGHT = 0.5;
/** From this utility on, a result counts as in use, however often its tool is called. */
const IN_USE = 0.5;
/** A result gets an excerpt only if it is this many times as long. */
const LEAST_SHRINKAGE = 1.5;
const LEAST_SCORE = 0.001;

export interface Candidate {
  readonly value: number;
  readonly span: Span;
  /** Without a block, the candidate is the span's narration, whole. */
  readonly block: Block | undefined;
  readonly level: Level;
}

/** A long text holds more than a short one, so size counts by its fourth root. In full, only scraps would stay. */
const perSize = (score: number, tokens: number): number => score / Math.sqrt(Math.sqrt(tokens + 1));

export function candidatesOf(
  plan: Plan,
  state: FoldState,
  salience: ReadonlyMap<Block, Salience>,
  context: Context,
): Candidate[] {
  const candidates: Candidate[] = [];
  const scoreOf = (block: Block): number => Math.max(LEAST_SCORE, salience.get(block)?.score ?? 0);
  for (const span of state.spans) {
    const base = plan.spanPrice(span);
    let own = 0;
    for (const block of span.blocks) if (block.fromModel) own = Math.max(own, scoreOf(block));
    if (isModelTurn(span)) {
      const score = span.unit.kind === 'reply' ? own : own * NARRATION_WEIGHT;
      candidates.push({
        value: perSize(score, base + plan.narrationPrice(span)),
        span,
        block: undefined,
        level: WHOLE,
      });
    }
    for (const block of span.blocks) {
      if ((!isOutput(block) && !isAttachment(block)) || state.stubs.has(block)) continue;
      const yields = plan.repetitive.has(block) && (salience.get(block)?.utility ?? 0) < IN_USE;
      // A short result, such as a confirmation, is worth what its call is worth.
      const score = (block.own.tokens < base ? own : scoreOf(block)) * (yields ? REPETITIVE_WEIGHT : 1);
      candidates.push({ value: perSize(score, base + plan.raisePrice(block, WHOLE)), span, block, level: WHOLE });
      const mayAge = isOutput(block) && block.own.level === WHOLE && context.runs('ageing');
      if (mayAge && plan.priceAt(block, EXCERPT) * LEAST_SHRINKAGE < block.own.tokens) {
        const value = perSize(score * EXCERPT_WEIGHT, base + plan.raisePrice(block, EXCERPT));
        candidates.push({ value, span, block, level: EXCERPT });
      }
    }
  }
  return candidates.sort((a, b) => b.value - a.value);
}

const showsSecret = perText(holdsSecret);

/** Whether an old exchange should not be kept by choice: it shows a credential, or text that has since been replaced. */
export function isUnfit({ blocks }: Span, { record }: FoldState): boolean {
  return blocks.some((block) => {
    const step = isOutput(block) ? record.stepOf(block) : undefined;
    if (step && (record.isOutdated(step) || step.isSecret)) return true;
    return showsSecret(block.own.text);
  });
}

/** Takes each candidate that still fits in `limit`, but none from a turn that is leaving. */
export function takeCandidates(
  plan: Plan,
  candidates: readonly Candidate[],
  old: OldTurns,
  state: FoldState,
  limit: number,
): void {
  const affords = (price: number): boolean => price === 0 || plan.tokens + price <= limit;
  for (const { span, block, level } of candidates) {
    if (!block) {
      if (plan.spans.has(span) && affords(plan.narrationPrice(span))) plan.keepNarration(span);
    } else if (!isOutput(block) || !isModelTurn(span)) {
      if ((plan.requests.has(block) || plan.spans.has(span)) && affords(plan.raisePrice(block, level)))
        plan.raise(block, level);
    } else if (!old.isLeaving(span) && affords(plan.spanPrice(span) + plan.raisePrice(block, level))) {
      if (plan.levelOf(block) >= level && plan.spans.has(span)) continue;
      if (isUnfit(span, state)) continue;
      plan.keepSpan(span);
      plan.raise(block, level);
    }
  }
}
