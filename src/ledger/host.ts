// The ledger quotes tools, so it must keep a tool's level of trust: it rides in the oldest real result that is kept.
import { type Block, isEditableResult } from '../fold/block.ts';
import type { Context } from '../fold/context.ts';
import { blocksOf, type Ledger, type Window } from '../fold/window.ts';
import { END, START, WIDTH } from '../salience/facts.ts';
import { forget, type Ranking, rank } from './rank.ts';
import { sealLedger, writeNotes } from './write.ts';

/** Below this, the ledger's own frame would be most of it. */
const LEAST_TOKENS = 110;
const FRAME_TOKENS = 70;
const TOPIC_TOKENS = 25;
/** Characters on record for each token of ledger: were all of it noted. */
const DEMAND_CHARACTERS = 3;
/** What is less likely than this to be needed, for each token, is not worth sending again with every request. */
const LEAST_WORTH = 1e-5;
/** The record holds one entry that has left for this many tokens of budget, which is about twice what a ledger takes. */
const TOKENS_PER_ENTRY = 10;

export const canHost = (block: Block): boolean => isEditableResult(block) && block.call !== undefined;

/** About the most that a ledger could use, so that a conversation with little to note keeps the room for its turns. */
export function ledgerDemand({ usage: { facts, topics } }: Window, { counter }: Context): number {
  if (!topics.size) return 0;
  let characters = 0;
  for (let row = 0; row < facts.count; row++) {
    if (facts.readings[row].topic) characters += facts.cells[row * WIDTH + END] - facts.cells[row * WIDTH + START];
  }
  return LEAST_TOKENS + counter.scale * (TOPIC_TOKENS * topics.size + characters / DEMAND_CHARACTERS);
}

/** Entries are chosen by estimate. The ledger may overrun `room` a little, but is written again if it passes `most`. */
function fitLedger(ranking: Ranking, host: Block, room: number, most: number, context: Context): Ledger | undefined {
  for (let allowed = room; allowed >= LEAST_TOKENS; ) {
    const notes = writeNotes(ranking, (allowed - FRAME_TOKENS) / context.counter.scale, LEAST_WORTH, context);
    if (!notes) return undefined;
    const text = sealLedger(notes, host.part.id ?? '', context);
    const tokens = context.counter.text(text + host.shown.text.value) - host.shown.text.tokens;
    if (tokens <= most) return { host, text, tokens };
    allowed *= (0.97 * room) / tokens;
  }
  return undefined;
}

/** Writes a ledger of about `room` tokens and at most `most`. What does not fit stays on record for a later cut. */
export function placeLedger(window: Window, room: number, most: number, context: Context): void {
  const blocks = blocksOf(window);
  const ranking = rank(window.usage, blocks, blocks.at(-1)?.message ?? 0);
  const host = blocks.find(canHost);
  window.ledger = host && fitLedger(ranking, host, Math.min(room, most), Math.min(1.1 * room, most), context);
  window.tokens += window.ledger?.tokens ?? 0;
  forget(window.usage, ranking, Math.max(500, Math.ceil((context.budget ?? 0) / TOKENS_PER_ENTRY)));
}
