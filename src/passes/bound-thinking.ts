import type { Cause } from '../fold/block.ts';
import { removeFrom, type Window } from '../fold/window.ts';

export const BOUND_THINKING: Cause = {
  pass: 'bound-thinking',
  reason: 'the model rejects thinking once anything before it has changed',
  lossless: false,
};

/** A cut rewrites the history from near its start, so none of the thinking that exists by then stays valid. */
export function removeBoundThinking(window: Window): void {
  for (const span of window.spans) {
    removeFrom(window, span, (block) => (block.part.kind === 'thinking' ? BOUND_THINKING : undefined));
  }
}
