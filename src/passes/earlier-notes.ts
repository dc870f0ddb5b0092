import type { Cause } from '../history/block.ts';
import { NOTES_CALL_ID } from '../text/markers.ts';
import { type ArrivalPass, changesForBlocks } from './pass.ts';

const cause: Cause = { pass: 'note', reason: 'replaced by a newer note', lossless: true };

/** A cut writes its own note, so the notes in output that was fed back leave. */
export const earlierNotes: ArrivalPass = (spans) =>
  changesForBlocks(spans, (block, span) => {
    if (block.part.id === NOTES_CALL_ID && span.blocks.some(({ noteTokens }) => noteTokens))
      return { kind: 'remove', block, span, cause };
    if (!block.earlierNote || block.pinned) return undefined;
    const isOnlyNote = block.part.kind === 'user' && !block.arrived.text.value;
    return isOnlyNote ? { kind: 'remove', block, span, cause } : { kind: 'unwrap', block };
  });
