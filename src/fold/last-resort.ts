// When all else has gone and the request is still too large, results that the model has not seen are cut.

import { type Block, type Cause, isEditableResult, stepDown, WHOLE } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { blocksOf, measure, type Window } from '../history/window.ts';
import { asExcerpt, asLine, LINE_TOKENS } from '../passes/ageing.ts';

const TOO_LARGE: Cause = { pass: 'last-resort', reason: 'a new result is too large for the budget', lossless: false };
const ATTEMPTS = 6;

/** The largest size at which results can be capped so that together they take no more than `room`. */
function capFor(blocks: readonly Block[], room: number): number {
  const sizes = blocks.map((block) => block.shown.tokens).sort((a, b) => a - b);
  let left = room;
  for (const [done, size] of sizes.entries()) {
    const share = left / (sizes.length - done);
    if (size > share) return share;
    left -= size;
  }
  return Number.POSITIVE_INFINITY;
}

/** Excerpts are sized in characters, so one may have to be made again, smaller, before it is within `cap` tokens. */
function shrink(block: Block, cap: number, context: Context): void {
  let wanted = cap - LINE_TOKENS;
  for (let attempt = 0; attempt < ATTEMPTS && wanted > 0 && !block.inherited; attempt++) {
    const view = asExcerpt(block, wanted, TOO_LARGE, context);
    if (view.tokens <= cap) {
      stepDown(block, view);
      return;
    }
    wanted = Math.min(wanted * 0.9, (wanted * cap) / view.tokens);
  }
  stepDown(block, asLine(block, TOO_LARGE, context));
}

/** Cuts the largest unseen results until the window is within `room`, with `reserve` to spare if that can be had. */
export function cutUnseen(window: Window, room: number, reserve: number, context: Context): void {
  const fresh = blocksOf(window).filter((block) => block.message >= window.unseenFrom && isEditableResult(block));
  const unseen = fresh.filter((block) => block.shown === block.own);
  const total = unseen.reduce((sum, block) => sum + block.shown.tokens, 0);
  const least = unseen.reduce((sum, block) => sum + Math.min(block.shown.tokens, LINE_TOKENS), 0);
  const free = room - (window.tokens - total);
  // If it cannot fit anyway, blinding the model gains nothing. Only a result beyond all proportion is cut then.
  const cap =
    free < least
      ? capFor(unseen, context.budget ?? room)
      : capFor(unseen, free - Math.min(reserve, (free - least) / 4));
  const cut = unseen.filter((block) => block.shown.tokens > cap && (block.own.level === WHOLE || free >= least));
  const texts = new Set(cut.filter((block) => window.repeats.isReferent(block)).map((block) => block.own.text.value));
  const copies = fresh.filter((block) => block.shown !== block.own && texts.has(block.own.text.value));
  for (const block of cut) shrink(block, cap, context);
  // A copy cannot refer to an excerpt as its equal.
  for (const block of copies) stepDown(block, asLine(block, TOO_LARGE, context));
  measure(window);
}
