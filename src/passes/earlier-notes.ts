import type { Cause } from '../history/block.ts';
import type { Change } from '../history/changes.ts';
import type { ArrivalPass } from './pass.ts';

const cause: Cause = { pass: 'note', reason: 'replaced by a newer note', lossless: true };

/** A cut writes its own note, so the notes in output that was fed back leave. */
export const earlierNotes: ArrivalPass = (spans) =>
  spans.flatMap((span) =>
    span.blocks.flatMap((block): Change[] => {
      if (!block.earlierNote || block.pinned) return [];
      const isOnlyNote = block.part.kind === 'user' && !block.arrived.text.value;
      return [isOnlyNote ? { kind: 'remove', block, span, cause } : { kind: 'unwrap', block }];
    }),
  );
