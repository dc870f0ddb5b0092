// What could not be fetched again stays where it stood, whole, and so with the authority that it came with: loaded
// instructions, the person's answers to the agent, and the plan that is being carried out.
import { type Block, isOutput, type Span, WHOLE } from '../history/block.ts';
import { perText } from '../history/text.ts';
import { type Turn, taskOf } from '../history/turns.ts';
import { FINISHED } from '../ledger/tasks.ts';
import type { OldTurns } from './old-turns.ts';
import type { Plan } from './plan.ts';
import type { FoldState } from './state.ts';

/** The most that each takes of the tokens that a cut has to give. */
const SHARES = { proposal: 0.15, plans: 0.3, task: 0.6, earlier: 0.12, taskList: 0.05 } as const;
const NUMBERED_STEP = /^[ #*]{0,6}(\d+[.)、]|step \d|phase \d|- \[ \]) ?\S/gim;
const LEAST_STEPS = 3;

const replyOf = (turn: Turn | undefined): Span | undefined => turn?.spans.findLast(({ unit }) => unit.kind === 'reply');
const listsSteps = perText((text) => (text.match(NUMBERED_STEP)?.length ?? 0) >= LEAST_STEPS);
const isPlan = ({ blocks }: Span): boolean =>
  blocks.some(({ part, arrived }) => part.kind === 'assistant' && listsSteps(arrived.text));

/**
 * A request such as "yes, do the second one" means nothing without the whole of the reply that it answers. Once work
 * is under way, the same holds for a list of steps in the replies that led to it.
 */
export function keepProposals(plan: Plan, old: OldTurns, turns: readonly Turn[], free: number, limit: number): void {
  const start = plan.tokens;
  const keep = (reply: Span | undefined, share: number): void => {
    const most = Math.min(limit, start + share * free);
    if (reply && old.takeTurnOf(reply, most) && plan.tokens + plan.narrationPrice(reply) <= most)
      plan.keepNarration(reply);
  };
  const answered = turns.slice(0, -1).map(replyOf).findLast(Boolean);
  const isWorking = turns.some(({ spans }) => spans.some(({ unit }) => unit.kind === 'exchange'));
  keep(answered, isWorking && answered && isPlan(answered) ? SHARES.task : SHARES.proposal);
  if (!isWorking) return;
  const leadUp = turns.slice(Math.max(0, turns.length - taskOf(turns).length - 2), -1);
  for (const reply of leadUp.map(replyOf)) if (reply && isPlan(reply)) keep(reply, SHARES.plans);
}

export function keepLasting(
  plan: Plan,
  old: OldTurns,
  state: FoldState,
  turns: readonly Turn[],
  free: number,
  limit: number,
): void {
  const start = plan.tokens;
  const seen = new Set<string>();
  const isFirst = (key: string): boolean => seen.size < seen.add(key).size;
  const found: { span: Span; block: Block; rank: number }[] = [];
  let task: Set<Span> | undefined;
  for (const span of state.spans.toReversed()) {
    for (const block of span.blocks) {
      const step = isOutput(block) ? state.record.stepOf(block) : undefined;
      const role = step?.role;
      if (!step || !role || role === 'report' || block.own.level < WHOLE) continue;
      if (role === 'instructions' && (block.part.failed || !isFirst(`${step.call?.part.text}`))) continue;
      // The latest of each kind most likely still holds, even if the person has moved on to another request.
      const isLatest = isFirst(role);
      if (role === 'plan' && !isLatest) continue;
      task ??= new Set(taskOf(turns).flatMap(({ spans }) => spans));
      const rank = (task.has(span) ? 0 : isLatest && role !== 'answer' ? 2 : 4) + Number(role !== 'answer');
      found.push({ span, block, rank });
    }
  }
  for (const { span, block, rank } of found.sort((a, b) => a.rank - b.rank)) {
    const most = Math.min(limit, start + free * (rank < 2 ? SHARES.task : rank < 4 ? SHARES.plans : SHARES.earlier));
    if (plan.tokens + plan.spanPrice(span) + plan.raisePrice(block, WHOLE) > most || !old.takeTurnOf(span, most))
      continue;
    plan.keepSpan(span);
    plan.raise(block, WHOLE);
  }
}

/** The call that last gave the whole task list is what the model writes the next list from. */
export function keepTaskList(plan: Plan, old: OldTurns, { spans, record }: FoldState, free: number): void {
  const { tasks, givenBy } = record.tasks;
  const span = givenBy && spans.find(({ blocks }) => blocks.includes(givenBy));
  if (!span || old.isLeaving(span) || tasks.every(({ status }) => FINISHED.test(status))) return;
  if (plan.spanPrice(span) <= SHARES.taskList * free) plan.keepSpan(span);
}
