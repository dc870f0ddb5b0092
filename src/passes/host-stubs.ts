// Some hosts answer a repeated read with "unchanged since the last read". That is a reference to an earlier result,
// and the host cannot know that a cut took it away. Such a stub gets the earlier text.
import { isResult } from '../history/block.ts';
import { type ArrivalPass, changesForBlocks } from './pass.ts';

/** Fills the stubs among the recent results, once a cut may have taken what they refer to. */
export const hostStubs: ArrivalPass = (spans, { stubs, repeats, recentFrom, isCut, wasCut, context }) => {
  const mayFill = wasCut && !context.serverHeld;
  return changesForBlocks(spans, (block) => {
    if (!isResult(block)) return undefined;
    if (!isCut) stubs.add(block);
    return mayFill && block.message >= recentFrom ? stubs.fill(block, repeats, context) : undefined;
  });
};
