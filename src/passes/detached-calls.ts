// Some clients list parallel calls as call, output, call, output. The later calls then look like turns of their own,
// but each has an id that ties it to the reasoning before the first, and the provider refuses such an id alone.
import type { Span } from '../history/block.ts';
import type { Window } from '../history/window.ts';

export const opensWithReasoning = ({ blocks }: Span): boolean => blocks[0]?.part.kind === 'thinking';

/** Takes the spans in order. A call that may belong to reasoning that has left is sent without its id. */
export function detachCalls(window: Window, span: Span, hadReasoning: boolean): void {
  if (hadReasoning || span.unit.kind !== 'exchange') window.lostReasoning = hadReasoning && !opensWithReasoning(span);
  else if (window.lostReasoning) for (const block of span.blocks) block.detached ||= Boolean(block.part.stored);
}
