// Some clients list parallel calls as call, output, call, output. The later calls then look like turns of their own,
// but each has an id that ties it to the reasoning before the first, and the provider refuses such an id alone.
import { type ArrivalPass, changesForBlocks } from './pass.ts';

/** A call that may belong to reasoning that has left is sent without its id. */
export const detachedCalls: ArrivalPass = (spans) =>
  changesForBlocks(spans, (block) =>
    block.reasoning?.hasLeft && !block.detached ? { kind: 'detach', block } : undefined,
  );
