// Some clients list parallel calls as call, output, call, output. The later calls then look like turns of their own,
// but each has an id that ties it to the reasoning before the first, and the provider refuses such an id alone.
import type { Change } from '../history/changes.ts';
import { blocksOf } from '../history/window.ts';
import type { ArrivalPass } from './pass.ts';

/** A call that may belong to reasoning that has left is sent without its id. */
export const detachedCalls: ArrivalPass = (spans) =>
  blocksOf({ spans })
    .filter(({ reasoning, detached }) => reasoning?.hasLeft && !detached)
    .map((block): Change => ({ kind: 'detach', block }));
