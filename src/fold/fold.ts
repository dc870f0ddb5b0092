// The walk through each point at which a request was sent. What it decides at a point depends only on what existed
// then, so each request extends the one before it, except at a cut.

import type { Window } from '../history/window.ts';
import { writeLedger } from '../ledger/host.ts';
import { arrive } from './arrive.ts';
import { remember, resume } from './cache.ts';
import { cut } from './cut.ts';
import type { Job } from './job.ts';

/** A window of more spans than this that cannot be brought to fit is cut again only once it has grown by a quarter. */
const LARGE_WINDOW = 256;
const RETRY_GROWTH = 1.25;

/** What `compact` would report of the request that ended after so many messages. */
export interface RequestPoint {
  readonly messages: number;
  readonly tokensBefore: number;
  readonly tokensAfter: number;
  readonly cut: boolean;
  readonly fits: boolean;
}

/** The head, rounded up to about a hundredth of the budget, so that a timestamp in it seldom moves a cut. */
function roundedHead({ headTokens }: Job, system: number, budget: number): number {
  const step = 2 ** Math.max(0, Math.min(8, Math.floor(Math.log2(budget / 100))));
  return Math.ceil((headTokens + system) / step) * step - system;
}

function pointOf({ context, headTokens }: Job, window: Window, messages: number): RequestPoint {
  const tokensBefore = window.tokensIn + headTokens;
  const tokensAfter = Math.min(tokensBefore, writeLedger(window, context) + headTokens);
  const fits = tokensAfter <= (context.budget ?? tokensAfter);
  return { messages, tokensBefore, tokensAfter, cut: window.cuts.at(-1) === messages, fits };
}

export function fold(job: Job, observe?: (point: RequestPoint) => void): Window {
  const { units, context, headTokens } = job;
  const { messages } = job.transcript;
  const { budget = Number.POSITIVE_INFINITY, since } = context;
  const { window, next } = resume(job, !observe);
  let isFinalOnly = false;

  for (let at = next; at < units.length; at++) {
    const unit = units[at];
    arrive(job, window, unit);
    const isLast = at === units.length - 1;
    const isPoint = messages[unit.end - 1].role !== 'model' && messages[unit.end]?.role === 'model';
    if (!isPoint && !isLast) continue;

    const head = Number.isFinite(budget)
      ? roundedHead(job, window.leadingSystemTokens, budget) + context.reserve
      : headTokens;
    // Until the first cut the true size decides, so that a request that fits is never touched.
    const isOver = window.tokens + (window.cuts.length ? head : headTokens) > budget;
    const waits = window.spans.length > LARGE_WINDOW && window.tokens < window.stuckAt * RETRY_GROWTH;
    const isDue = unit.end > since && !waits;
    const before = window.tokens;
    // A request for the provider's own summary replays earlier edits and adds none.
    const isExempt = isLast && job.transcript.asksForSummary === true;
    if (isLast) isFinalOnly = isExempt || (isOver && !isDue);
    if (isOver && !isExempt && (isDue || isLast)) {
      const removed = window.removed.length;
      cut(job, window, budget - head, head);
      if (window.tokens !== before || window.removed.length !== removed) window.cuts.push(unit.end);
      window.stuckAt = window.tokens + head > budget ? window.tokens : 0;
    }
    observe?.(pointOf(job, window, unit.end));
    window.unseenFrom = unit.end;
    window.protectedTokensSent = window.protectedTokens;
  }
  if (!isFinalOnly) remember(job, window);
  return window;
}
