import type { Message, PartKind } from '../formats/format.ts';
import type { Kernels } from '../kernels/engines.ts';
import { MARKER_OPENING } from '../text/markers.ts';
import { letters } from '../text/references.ts';

/** How much of an assistant's text is sure to outlast any shortening. */
const SURE_OPENING = 40;
const LASTING: readonly PartKind[] = ['user', 'assistant', 'call', 'result'];

/** The check of a whole message. It covers only what a compacted copy of the message still has. */
export function messageCheck({ parts }: Message, kernels: Kernels): string {
  const last = parts.findLast(
    ({ kind, text }) => LASTING.includes(kind) && (kind !== 'user' || !text.startsWith('[contextfold')),
  );
  const length = last?.kind === 'result' ? 0 : last?.kind === 'assistant' ? SURE_OPENING : undefined;
  return letters(kernels.hash(`${last?.id} ${last?.text.split(`\n\n${MARKER_OPENING}`)[0].slice(0, length)}`));
}
