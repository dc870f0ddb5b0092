// Tokens that the ledger does not take keep old outputs and attachments in place: low salience for its size yields first.
import { type Block, EXCERPT, isAttachment, isOutput, type Span, WHOLE } from '../history/block.ts';
import { Files } from '../history/files.ts';
import { LINE_TOKENS } from '../passes/ageing.ts';
import { repetitiveResults } from '../passes/repetitive-tools.ts';
import { momentAfter } from '../salience/moment.ts';
import { itemOf, saliences, worthOf } from '../salience/salience.ts';
import { holdsSecret } from '../text/secrets.ts';
import type { Keep, Planning } from './planning.ts';
import { REPETITIVE_WEIGHT, SHORTLIST } from './tuning.ts';

function latestUnkept({ state, plan, old }: Planning, room: number): { span: Span; block: Block }[] {
  const found: { span: Span; block: Block }[] = [];
  let left = SHORTLIST * room;
  for (const span of state.spans.toReversed()) {
    for (const block of left > 0 && !old.isLeaving(span) ? span.blocks : []) {
      const mayStay = isOutput(block)
        ? span.unit.kind !== 'user' || plan.requests.has(block)
        : isAttachment(block) && (plan.requests.has(block) || plan.spans.has(span));
      const isKept = plan.levelOf(block) >= block.own.level && (plan.spans.has(span) || plan.requests.has(block));
      if (!mayStay || isKept || state.stubs.has(block)) continue;
      found.push({ span, block });
      left -= Math.min(block.own.tokens, room);
    }
  }
  return found;
}

export const keepSalient: Keep = (planning) => {
  const { plan, state, job, target } = planning;
  const room = target - plan.tokens;
  const found = room > LINE_TOKENS ? latestUnkept(planning, room) : [];
  if (!found.length) return;
  const { context } = job;
  if (context.runs('repetitive-tools')) plan.repetitive = repetitiveResults(state);
  const ranked = saliences(
    found.map(({ block }) => itemOf(block)),
    momentAfter(state.blocks, context, 4 * SHORTLIST * room),
    context,
  );
  // A long text holds more than a short one, so size counts by its fourth root. In full, only scraps would stay.
  const candidates = found.map(({ span, block }, at) => ({
    span,
    block,
    value:
      (worthOf(ranked[at]) * (plan.repetitive.has(block) ? REPETITIVE_WEIGHT : 1)) /
      Math.sqrt(Math.sqrt(block.own.tokens + 1)),
  }));
  const files = new Files(state.steps.all);
  /** An exchange is not kept by choice if it shows a credential, or the text of a file that has changed since. */
  const isUnfit = (block: Block): boolean => {
    const step = state.steps.of(block);
    const isOutdated = step?.actions.some(({ access, subject }) => access && files.hasChanged(subject, step.message));
    return Boolean(isOutdated || step?.intent.isSecret) || holdsSecret(block.own.text.value);
  };
  for (const { span, block } of candidates.sort((a, b) => b.value - a.value)) {
    const isAlone = plan.requests.has(block);
    const left = target - plan.tokens - (isAlone ? 0 : plan.spanPrice(span));
    const levels = isOutput(block) && context.runs('ageing') ? ([WHOLE, EXCERPT] as const) : ([WHOLE] as const);
    const level = levels.find((each) => plan.raisePrice(block, each) <= left);
    if (level === undefined || (!isAlone && span.blocks.some(isUnfit))) continue;
    if (!isAlone) plan.keepSpan(span);
    plan.raise(block, level);
  }
};
