import type { Cause, Span } from '../history/block.ts';
import { removeFrom, type Window } from '../history/window.ts';

const BOUND_THINKING: Cause = {
  pass: 'bound-thinking',
  reason: 'the model rejects thinking once anything before it has changed',
  lossless: false,
};

export function removeBoundThinking(window: Window, span: Span): void {
  removeFrom(window, span, (block) => (block.part.kind === 'thinking' ? BOUND_THINKING : undefined));
}
