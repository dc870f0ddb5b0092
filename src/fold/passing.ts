// Some hosts add a block to the last message of each request and never store it. If such a block could bring about a
// cut, the next request, which lacks it there, would be cut elsewhere. So cuts are decided and planned without what the
// host has put at the very end, and a little of the budget is kept free for that.
import { FRAME_TOKENS } from '../counting/counter.ts';
import type { Block, Span } from '../history/block.ts';
import { measure, tokensOf } from '../history/window.ts';
import type { FoldState } from './state.ts';

/** The share of the budget that is kept free. */
export const PASSING_SHARE = 0.06;

export interface Passing {
  /** Last first. */
  readonly blocks: readonly { readonly span: Span; readonly block: Block }[];
  readonly tokens: number;
}

function passingBlocks({ spans, unseenFrom }: FoldState, tokens: number): Passing['blocks'] {
  const found: { span: Span; block: Block }[] = [];
  let left = tokens;
  for (let at = spans.length - 1; at >= 0 && spans[at].unit.end > unseenFrom; at--) {
    const span = spans[at];
    for (const block of span.blocks.toReversed()) {
      // A request that is all the host's, such as a scheduled check, is the request itself.
      if (block.fromModel) return [];
      left -= block.tokensIn;
      const isHosts = block.voice === 'host' || block.part.kind === 'system';
      if (!isHosts || left < 0 || block.earlierNote || block.part.anchors) return found;
      found.push({ span, block });
    }
  }
  return [];
}

/** The host's blocks at the end of the window, for as long as they take no more than `most` tokens together. */
export function passingAtEnd(state: FoldState, most: number): Passing {
  const blocks = passingBlocks(state, most);
  // A message that keeps other blocks keeps its frame.
  const frame = blocks.at(-1)?.block.index ? FRAME_TOKENS : 0;
  return { blocks, tokens: Math.min(most, tokensOf(blocks.map(({ block }) => block)) - frame) };
}

/** Runs `action` on the window without the passing blocks. */
export function without({ blocks }: Passing, state: FoldState, action: () => void): void {
  for (const { span } of blocks) span.blocks.pop();
  measure(state);
  action();
  for (const { span, block } of blocks.toReversed()) {
    if (state.spans.at(-1) !== span) state.spans.push(span);
    span.blocks.push(block);
  }
  measure(state);
}
