// What could not be fetched again stays where it stood, whole, and so with the authority that it came with: loaded
// instructions, the person's answers to the agent, and the plan that is being carried out.
import { type Block, isOutput, type Span, WHOLE } from '../history/block.ts';
import { taskOf } from '../history/turns.ts';
import { type Keep, sizeAfter } from './planning.ts';
import type { FoldState } from './state.ts';
import { SHARES } from './tuning.ts';

interface Lasting {
  readonly span: Span;
  readonly block: Block;
  readonly isAnswer: boolean;
}

/** The lasting outputs in the window, newest first. Of a plan, and of the same instructions, only the latest counts. */
export function lastingOutputs({ spans, steps }: FoldState): Lasting[] {
  const seen = new Set<string | undefined>();
  const found: Lasting[] = [];
  for (const span of spans.toReversed()) {
    for (const block of span.blocks) {
      const role = isOutput(block) && block.own.level === WHOLE ? steps.of(block)?.role : undefined;
      if (!role || role === 'report' || (role === 'instructions' && block.part.failed)) continue;
      const key = role === 'plan' ? role : block.call?.part.text;
      if (role === 'answer' || !seen.has(key)) found.push({ span, block, isAnswer: role === 'answer' });
      seen.add(key);
    }
  }
  return found;
}

export const keepLasting: Keep = (planning) => {
  const { plan, old, state, protection } = planning;
  const found = lastingOutputs(state).sort((a, b) => Number(b.isAnswer) - Number(a.isAnswer));
  const task = new Set(found.length ? taskOf(protection.turns).flatMap(({ spans }) => spans) : []);
  const [forTask, forEarlier] = [SHARES.lasting, SHARES.earlierLasting].map((share) => sizeAfter(planning, share));
  for (const { span, block } of found.sort((a, b) => Number(task.has(b.span)) - Number(task.has(a.span)))) {
    const most = task.has(span) ? forTask : forEarlier;
    if (plan.tokens + plan.spanPrice(span) + plan.raisePrice(block, WHOLE) > most || !old.takeTurnOf(span, most))
      continue;
    plan.keepSpan(span);
    plan.raise(block, WHOLE);
  }
};
