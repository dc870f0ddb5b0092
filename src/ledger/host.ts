// The ledger quotes tools, so it must keep a tool's level of trust: it rides in the oldest real result that is kept.
import { type Block, isEditableResult } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { blocksOf, type Ledger, type Window } from '../history/window.ts';
import { END, START, WIDTH } from '../salience/facts.ts';
import { forget, type Ranking, rank } from './rank.ts';
import { sealLedger, tokensWorthNoting, writeNotes } from './write.ts';

/** Below this, the ledger's own frame would be most of it. */
const LEAST_TOKENS = 110;
const FRAME_TOKENS = 70;
/** A draft that takes this share of its room is good enough. */
const FULL = 0.95;
const AIM = 0.985;
const DRAFTS = 8;
const LEAST_ENTRIES = 500;
const TOPIC_TOKENS = 25;
/** Characters on record for each token that noting all of them would take. */
const DEMAND_CHARACTERS = 3;
/** What is less likely than this to be needed, for each token, is not worth sending again with every request. */
const LEAST_WORTH = 1.25e-5;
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

const rankAt = ({ usage }: Window, visible: readonly Block[]): Ranking =>
  rank(usage, visible, visible.at(-1)?.message ?? 0);

/** Books up to `room` tokens for the ledger. What will not fit stays on record for a later cut. */
export function bookLedger(window: Window, room: number, context: Context): void {
  const visible = blocksOf(window);
  const host = visible.find(canHost);
  const ranking = rankAt(window, visible);
  const worthNoting = tokensWorthNoting(ranking, LEAST_WORTH);
  const tokens = Math.floor(Math.min(room, (FRAME_TOKENS + worthNoting) * context.counter.scale));
  window.ledger =
    host && worthNoting && room >= LEAST_TOKENS ? { host, tokens, visible, written: undefined } : undefined;
  window.tokens += window.ledger?.tokens ?? 0;
  forget(window.usage, ranking, Math.max(LEAST_ENTRIES, Math.ceil((context.budget ?? 0) / TOKENS_PER_ENTRY)));
}

/** Entries are chosen by estimate, so it can take a few drafts to fill the room and not pass it. */
function draft(ranking: Ranking, { host, tokens: room }: Ledger, context: Context): Ledger['written'] {
  let best = { text: '', tokens: 0 };
  let allowed = room / context.counter.scale - FRAME_TOKENS;
  for (let attempt = 0; attempt < DRAFTS && (attempt < 3 || !best.text); attempt++) {
    const notes = writeNotes(ranking, allowed, context);
    if (!notes) break;
    const text = sealLedger(notes, host.part.id ?? '', context);
    const tokens = context.counter.text(text + host.shown.text.value) - host.shown.text.tokens;
    if (tokens <= room) best = { text, tokens };
    if (tokens <= room && tokens >= FULL * room) break;
    allowed *= (AIM ** (attempt + 1) * room) / tokens;
  }
  return best;
}

/** Writes the ledger if that is still to do, and returns the size of the window as it will be sent. */
export function writeLedger(window: Window, context: Context): number {
  const { ledger } = window;
  if (!ledger) return window.tokens;
  ledger.written ??= draft(rankAt(window, ledger.visible), ledger, context);
  return window.tokens - ledger.tokens + (ledger.written?.tokens ?? 0);
}
