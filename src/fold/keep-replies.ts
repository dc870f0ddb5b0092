// A reply stays whole and in its place while there is room. One that cannot keeps its opening there.
import type { Span } from '../history/block.ts';
import { perText } from '../history/text.ts';
import { type Turn, taskOf } from '../history/turns.ts';
import { type Keep, type Planning, sizeAfter } from './planning.ts';
import { SHARES } from './tuning.ts';

const NUMBERED_ITEM = /^[ #*]{0,6}(\d+[.)、]|[a-z][.)] |\p{L}+ (\d|[a-z][.:)])|- \[ \]) ?\S/gimu;
const LEAST_ITEMS = 3;

const isReply = ({ unit }: Span): boolean => unit.kind === 'reply';
const replyOf = ({ spans }: Turn): Span | undefined => spans.findLast(isReply);
const hasItems = perText((text) => (text.match(NUMBERED_ITEM)?.length ?? 0) >= LEAST_ITEMS);
/** A plan, or a list of choices, to whose items the person can point by number. */
const isList = ({ blocks }: Span): boolean =>
  blocks.some(({ part, arrived }) => part.kind === 'assistant' && hasItems(arrived.text));

/**
 * A request such as "yes, do the second one" means nothing without the whole of the reply that it answers. The same
 * holds for a list in the replies that led to the task in progress.
 */
export const keepProposals: Keep = (planning) => {
  const { plan, old, protection } = planning;
  const earlier = protection.turns.slice(0, -1);
  const leadUp = earlier.slice(-taskOf(protection.turns).length - 1).flatMap((turn) => replyOf(turn) ?? []);
  const most = sizeAfter(planning, SHARES.lasting);
  for (const reply of [earlier.map(replyOf).findLast(Boolean), ...leadUp.filter(isList)])
    if (reply && old.takeTurnOf(reply, most) && plan.tokens + plan.narrationPrice(reply) <= most)
      plan.keepNarration(reply);
};

/** The size up to which replies may take a plan before the ledger has its tokens. */
function sizeWithReplies({ plan, free, leastLedger, available }: Planning): number {
  const share = free * Math.min(SHARES.replies, 1 - leastLedger / free);
  // A new result that does not fit is shortened anyway. One that fits must not be shortened for their sake.
  const left = available - plan.tokens;
  return plan.tokens + (left < 0 ? share : Math.min(share, left / 2));
}

/** The replies of the turns that stay, newest first. While a ledger competes with them, those with a list come first. */
export const keepReplies: Keep = (planning) => {
  const { plan, state, target, leastLedger } = planning;
  const most = leastLedger ? sizeWithReplies(planning) : target;
  if (plan.tokens >= most) return;
  const replies = state.spans.filter((span) => isReply(span) && plan.spans.has(span)).reverse();
  for (const reply of [...(leastLedger ? replies.filter(isList) : []), ...replies])
    if (plan.tokens + plan.narrationPrice(reply) <= most) plan.keepNarration(reply);
};
