import type { Window } from '../history/window.ts';
import { bookLedger } from '../ledger/host.ts';
import { removeBoundThinking } from '../passes/bound-thinking.ts';
import { removeRepeatedMessages } from '../passes/repeated-messages.ts';
import { applyPlan } from './apply.ts';
import type { Job } from './job.ts';
import { cutUnseen } from './last-resort.ts';
import { planCut, planFloor } from './plan-cut.ts';

const LEAST_OF_ITS_SHARE = 0.65;
/** The ledger never takes the last of the room, or the next request would be cut again. */
const MOST_OF_THE_REST = 0.65;

/** The edits that every cut begins with, whatever it goes on to keep. */
export function beginCut({ context }: Job, window: Window): void {
  window.ledger = undefined;
  // A cut rewrites the history from near its start, so none of the thinking that exists by then stays valid.
  if (context.bindsThinking) for (const span of window.spans) removeBoundThinking(window, span);
  if (context.runs('repeated-messages')) removeRepeatedMessages(window, context);
  window.spans = window.spans.filter((span) => span.blocks.length);
}

/** Brings the window to well under `room`, or else as low as it goes. `head` is what the budget holds besides. */
export function cut(job: Job, window: Window, room: number, head: number): void {
  const { context } = job;
  if (context.serverHeld) {
    cutUnseen(window, room, 0, context);
    return;
  }
  const spare = (room + head) / 2 - job.headTokens;
  beginCut(job, window);
  const { plan, target, ledgerTokens } = planCut(window, room, spare, context);
  applyPlan(job, window, plan);
  if (window.tokens > room) applyPlan(job, window, planFloor(window, room, spare, context));
  if (window.tokens > room) cutUnseen(window, room, ledgerTokens, context);
  // The ledger has what the plan left for it. If protected turns took that, it still gets most of its share.
  const wanted = Math.min(ledgerTokens, Math.max(LEAST_OF_ITS_SHARE * ledgerTokens, target - window.tokens));
  bookLedger(window, Math.min(wanted, MOST_OF_THE_REST * (room - window.tokens)), context);
}
