import type { Cause } from '../history/block.ts';
import { type ArrivalPass, changesForBlocks } from './pass.ts';

const cause: Cause = {
  pass: 'bound-thinking',
  reason: 'the model rejects thinking once anything before it has changed',
  lossless: false,
};

/**
 * A cut rewrites the history from near its start, so none of the thinking that exists by then stays valid. Later
 * thinking is valid only if every request was compacted, for otherwise nobody can say what it was produced behind.
 */
export const boundThinking: ArrivalPass = (spans, { context, isCut, wasCut }) => {
  if (!context.bindsThinking || !wasCut || (context.everyRequest && !isCut)) return [];
  return changesForBlocks(spans, (block, span) =>
    block.part.kind === 'thinking' ? { kind: 'remove', block, span, cause } : undefined,
  );
};
