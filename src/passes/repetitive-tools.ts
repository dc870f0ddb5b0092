import { type Block, isResult } from '../history/block.ts';
import { blocksOf, type Window } from '../history/window.ts';
import { KEPT_RESULTS, MIN_CALLS } from './tuning.ts';

/** The results of a tool that is called over and over, but for its last few. They are the first to step down. */
export function repetitiveResults(window: Window): Set<Block> {
  const later = new Map<string, number>();
  const found = new Set<Block>();
  for (const block of blocksOf(window).reverse()) {
    const tool = isResult(block) ? block.call?.part.tool : undefined;
    if (tool === undefined || (window.callCounts.get(tool) ?? 0) < MIN_CALLS) continue;
    const count = later.get(tool) ?? 0;
    if (count >= KEPT_RESULTS) found.add(block);
    later.set(tool, count + 1);
  }
  return found;
}
