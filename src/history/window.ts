import { FRAME_TOKENS } from '../counting/counter.ts';
import type { Repeats } from '../passes/exact-repeats.ts';
import type { HostStubs } from '../passes/host-stubs.ts';
import type { Usage } from '../salience/usage.ts';
import type { Block, Cause, Span } from './block.ts';

export interface Removal {
  readonly cause: Cause;
  readonly message: number;
  readonly index: number;
  readonly tokens: number;
}

/**
 * A cut only books room for its ledger. The next cut would throw the text away, so it is written, within that room,
 * only for the request that is sent.
 */
export interface Ledger {
  readonly host: Block;
  /** The room booked. It is what the window counts, so no decision depends on whether the text has been written. */
  readonly tokens: number;
  /** The blocks that the cut left. */
  readonly visible: readonly Block[];
  /** What stands before the host's own text, which may be nothing. */
  written: { readonly text: string; readonly tokens: number } | undefined;
}

export interface Note {
  /** The message that it stands before. */
  readonly before: number;
  readonly text: string;
  readonly tokens: number;
}

/** The state of the fold: the request as it would be sent at the point reached, and what is known of the rest. */
export interface Window {
  spans: Span[];
  /** Of everything but the head. */
  tokens: number;
  /** The same, of the input. */
  tokensIn: number;
  /** The size that the last cut stopped at, if that was still too large. Otherwise 0. */
  stuckAt: number;
  ledger: Ledger | undefined;
  note: Note | undefined;
  /** The first message that the note answers for. */
  omittedFrom: number | undefined;
  readonly removed: Removal[];
  readonly cuts: number[];
  /** The first message that the model has not been sent yet. */
  unseenFrom: number;
  /** Whether the latest reasoning has left while its tool round goes on. */
  lostReasoning: boolean;
  /** Of the system messages before the first request, which are part of the head. */
  leadingSystemTokens: number;
  hasRequest: boolean;
  /** The model's first message but for a greeting. All before it is the first request. */
  firstReply: number | undefined;
  /** System text and requests, each with room for an opening: of all the history, and of what has been sent. */
  protectedTokens: number;
  protectedTokensSent: number;
  readonly callCounts: Map<string, number>;
  readonly repeats: Repeats;
  readonly stubs: HostStubs;
  readonly usage: Usage;
}

export function blocksOf({ spans }: Window): Block[] {
  const blocks: Block[] = [];
  for (const span of spans) for (const block of span.blocks) blocks.push(block);
  return blocks;
}

/** What blocks cost as they are shown, with the frame of each message that they are in. */
export function tokensOf(blocks: readonly Block[]): number {
  let tokens = 0;
  let message = -1;
  for (const block of blocks) {
    tokens += block.shown.tokens + block.extra + (block.message === message ? 0 : FRAME_TOKENS);
    message = block.message;
  }
  return tokens;
}

export function measure(window: Window): void {
  const added = (window.ledger?.tokens ?? 0) + (window.note?.tokens ?? 0);
  window.tokens = window.spans.reduce((sum, span) => sum + tokensOf(span.blocks), added);
}

/** Takes out of a span the blocks for which there is a cause. */
export function removeFrom(window: Window, span: Span, causeFor: (block: Block) => Cause | undefined): void {
  let kept = 0;
  for (const block of span.blocks) {
    const cause = causeFor(block);
    if (cause) window.removed.push({ cause, message: block.message, index: block.index, tokens: block.tokensIn });
    else span.blocks[kept++] = block;
  }
  if (kept < span.blocks.length) span.blocks.length = kept;
}

/** Has the note answer for a span. */
export function omit(window: Window, { unit }: Span): void {
  window.omittedFrom = Math.min(window.omittedFrom ?? unit.start, unit.start);
}
