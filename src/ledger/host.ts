// The ledger quotes tools, so it must keep a tool's level of trust: it rides in the oldest real result that is kept.
import { type Block, isEditableResult } from '../fold/block.ts';
import type { Context } from '../fold/context.ts';
import { blocksOf, type Window } from '../fold/window.ts';
import { rankEntries } from './rank.ts';
import { sealLedger, writeNotes } from './write.ts';

/** Below this, the ledger's own frame would be most of it. */
const LEAST_TOKENS = 100;
const FRAME_TOKENS = 70;

export const canHost = (block: Block): boolean => isEditableResult(block) && block.call !== undefined;

/** Writes the ledger within `room` tokens. What does not fit stays on record for a later cut. */
export function placeLedger(window: Window, room: number, context: Context): void {
  const blocks = blocksOf(window);
  const ranking = rankEntries(window.usage, blocks, blocks.at(-1)?.message ?? 0, context.budget ?? 8 * room);
  const host = blocks.find(canHost);
  if (!host) return;
  for (let allowed = room; allowed >= LEAST_TOKENS; ) {
    const notes = writeNotes(ranking, allowed - FRAME_TOKENS);
    if (!notes) return;
    const text = sealLedger(notes, host.part.id ?? '', context);
    const tokens = context.counter.text(text + host.shown.text.value) - host.shown.text.tokens;
    if (tokens <= room) {
      window.ledger = { host, text, tokens };
      window.tokens += tokens;
      return;
    }
    allowed *= (0.98 * room) / tokens;
  }
}
