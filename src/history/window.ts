import { FRAME_TOKENS } from '../counting/counter.ts';
import type { Block, Cause, Span } from './block.ts';

export interface Removal {
  readonly block: Block;
  readonly cause: Cause;
}

export interface Omission {
  readonly message: number;
  readonly reference: string;
}

/** The texts that have come with one template: how many, and the message of the latest. */
export interface Repetition {
  count: number;
  latest: number;
}

/** The request as it would be sent at the point that has been reached, and what is known of the history before it. */
export interface Window {
  spans: Span[];
  /** The tokens of everything but the head, which is the system text and tools outside the messages. */
  tokens: number;
  /** The same, of the input. */
  tokensIn: number;
  /** The part of `tokens` that is text of ours beside the blocks, such as the note. */
  addedTokens: number;
  /** The first message of which something is missing without a marker of its own. The note covers those. */
  omittedFrom: number | undefined;
  /** For output that was fed back: where its note said that omissions begin, and the reference that it gave. */
  earlierOmission: Omission | undefined;
  readonly removed: Removal[];
  /** The first of the model's messages of which something has been removed. */
  firstRemoved: number;
  /** The first message that the model has not been sent yet. */
  unseenFrom: number;
  /** The model's first message, not counting a greeting. All before it is the first request. */
  firstReply: number | undefined;
  /** Whether no user's message in the input has come straight after another, or after a tool's. */
  alternates: boolean;
  readonly repetitions: Map<string, Repetition>;
  /** How often each tool has been called. */
  readonly callCounts: Map<string, number>;
}

export function emptyWindow(): Window {
  return {
    spans: [],
    tokens: 0,
    tokensIn: 0,
    addedTokens: 0,
    omittedFrom: undefined,
    earlierOmission: undefined,
    removed: [],
    firstRemoved: Number.POSITIVE_INFINITY,
    unseenFrom: 0,
    firstReply: undefined,
    alternates: true,
    repetitions: new Map(),
    callCounts: new Map(),
  };
}

export function blocksOf({ spans }: { readonly spans: readonly Span[] }): Block[] {
  const blocks: Block[] = [];
  for (const span of spans) for (const block of span.blocks) blocks.push(block);
  return blocks;
}

export function blocksWhere(spans: readonly Span[], test: (block: Block, span: Span) => boolean): Block[] {
  const blocks: Block[] = [];
  for (const span of spans) for (const block of span.blocks) if (test(block, span)) blocks.push(block);
  return blocks;
}

/** What blocks cost as they are shown, with the frame of each message that they are in. */
export function tokensOf(blocks: readonly Block[]): number {
  let tokens = 0;
  let message = -1;
  for (const block of blocks) {
    tokens += block.shown.tokens + block.extra + (block.earlierNote ? block.noteTokens : 0);
    if (block.message !== message) tokens += FRAME_TOKENS;
    message = block.message;
  }
  return tokens;
}

/** Drops the spans that have nothing left, and counts the rest again. */
export function measure(window: Window): void {
  window.spans = window.spans.filter((span) => span.blocks.length);
  window.tokens = window.spans.reduce((sum, span) => sum + tokensOf(span.blocks), window.addedTokens);
}
