import { readTranscript } from '../../src/formats/read.ts';
import { type CompactOptions, compact } from '../../src/index.ts';
import { type Replay, replay } from '../../src/replay/replay.ts';
import { roundUp, uncutBudget } from './budget-scale.ts';

const SHARES = [0.25, 0.5, 0.75];
/** Nobody would run a model on less. */
const LEAST_BUDGET = 1000;

/**
 * The requests that `compact` alone would have made, so that the charts end on the request that the page shows. By
 * default a replay gives an agent the recall tool, as an adapter does, and that moves the cuts.
 */
export function replayCompact(request: unknown, options: CompactOptions): Replay {
  const { tools, messages } = readTranscript(request);
  const isAgent = tools || messages.some(({ parts }) => parts.some(({ kind }) => kind === 'call'));
  return replay(request, { ...options, recall: !isAgent });
}

function isSensible(request: unknown, budget: number): boolean {
  const { fits, edits } = compact(request, { budget }).report;
  if (!fits || edits.some(({ pass }) => pass === 'last-resort')) return false;
  const { overBudget, billBefore, billAfter } = replayCompact(request, { budget }).totals;
  return overBudget === 0 && billAfter <= billBefore;
}

/**
 * The budget that a conversation of `tokens` opens on: the smallest of a few at which every request fits and the bill
 * does not rise, or else one that cuts nothing.
 */
export function firstBudget(request: unknown, tokens: number): number {
  const candidates = SHARES.map((share) => roundUp(tokens * share)).filter((budget) => budget >= LEAST_BUDGET);
  return candidates.find((budget) => isSensible(request, budget)) ?? uncutBudget(tokens);
}
