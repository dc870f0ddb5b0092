import type { Recording } from '../../src/input/read.ts';
import type { Budget } from '../../src/models/budget.ts';
import { DEFAULT_BUDGET, lastRequestOf, replay, replayOptionsFor } from '../../src/replay/replay.ts';
import { roundUp, uncutBudget } from './budget-scale.ts';
import type { Settings } from './protocol.ts';

const SHARES = [0.25, 0.5, 0.75];
/** Nobody would run a model on less. */
const LEAST_BUDGET = 1000;

function showsAGoodCut(recording: Recording, settings: Settings): boolean {
  const options = replayOptionsFor(recording, settings);
  const { cuts, overBudget, billBefore, billAfter } = replay(recording.request, options).totals;
  if (cuts === 0 || overBudget > 0 || billAfter > billBefore) return false;
  return !lastRequestOf(recording.request, options).report.edits.some(({ pass }) => pass === 'last-resort');
}

/**
 * The budget that a conversation of `tokens` opens on. It is the default one if that cuts, and otherwise the smallest
 * of a few at which every request fits and the bill does not rise, or else one that cuts nothing.
 */
export function firstBudget(recording: Recording, tokens: number, settings: Omit<Settings, 'budget'>): Budget {
  const shares = SHARES.map((share) => roundUp(tokens * share)).filter((budget) => budget >= LEAST_BUDGET);
  const candidates: Budget[] = [DEFAULT_BUDGET, ...shares];
  return candidates.find((budget) => showsAGoodCut(recording, { ...settings, budget })) ?? uncutBudget(tokens);
}
