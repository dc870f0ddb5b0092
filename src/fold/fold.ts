// The walk through each point at which a request was sent. What it decides at a point depends only on what existed
// then, so each request extends the one before it, except at a cut. It begins at the schedule's latest fresh start, and
// from there cuts again whenever the window outgrows the budget.
import { blocksOf } from '../history/window.ts';
import { bytesOf } from '../passes/heavy-media.ts';
import { arrive } from './arrive.ts';
import { remember, resume } from './cache.ts';
import { cut, cutBytes } from './cut.ts';
import type { Job } from './job.ts';
import { PASSING_SHARE, passingAtEnd, without } from './passing.ts';
import { quoteRecalled, tokensToRecall } from './remember.ts';
import { Rendering } from './render.ts';
import { type Point, Schedule } from './schedule.ts';
import { emptyState, type FoldState } from './state.ts';

/** A window of more spans than this that cannot be brought to fit is cut again only once it has grown by a quarter. */
const LARGE_WINDOW = 256;
const RETRY_GROWTH = 1.25;
/** Where a cut leaves more than this share of the available tokens filled, none are kept free for a passing block. */
const TIGHT = 0.8;

/** What `compact` would report of the request that ended after so many messages. */
export interface RequestPoint {
  readonly messages: number;
  readonly tokensBefore: number;
  readonly tokensAfter: number;
  readonly cut: boolean;
  readonly fits: boolean;
}

export interface Folded {
  readonly state: FoldState;
  /** About how many tokens can arrive before the next cut. */
  readonly untilCut: number;
  /** Whether the next request would be cut if it met a cold cache. */
  readonly isWorthColdCut: boolean;
  /** The window was given room beyond a budget that cannot be met. */
  readonly isBeyondBudget: boolean;
}

function observed(job: Job, state: FoldState, messages: number): RequestPoint {
  const tokensBefore = state.tokensIn + job.headTokens;
  const isPlain = !state.note && !state.appendices.length && !state.joined.size;
  const tokensAfter = Math.min(tokensBefore, (isPlain ? state : new Rendering(job, state)).tokens + job.headTokens);
  const fits = tokensAfter <= (job.context.budget ?? tokensAfter);
  return { messages, tokensBefore, tokensAfter, cut: state.cuts.at(-1) === messages, fits };
}

/** The tokens that are kept free for a passing block. */
function slackAt({ context }: Job, state: FoldState, { room: { available } }: Point): number {
  const { budget = 0, serverHeld } = context;
  return serverHeld || state.tokensAfterCut > TIGHT * available ? 0 : PASSING_SHARE * budget;
}

/** What can be added to the window before it needs a cut, whether or not the host has added a passing block. */
function freeTokens(job: Job, state: FoldState, point: Point): number {
  if (!state.cuts.length) return point.room.uncut - state.tokens;
  const slack = slackAt(job, state, point);
  return point.room.available - state.tokens - (slack - passingAtEnd(state, slack).tokens);
}

function isTooLong(job: Job, state: FoldState, point: Point): boolean {
  const free = freeTokens(job, state, point);
  if (free < 0 || !state.cuts.length) return free < 0;
  // Chat memory may ask for a cut, but only where the last one left as much as it needs.
  const toRecall = tokensToRecall(job, state, free);
  return toRecall > free && state.tokensAfterCut + slackAt(job, state, point) + toRecall <= point.room.available;
}

const isTooHeavy = ({ context }: Job, bytes: number): boolean =>
  bytes > (context.maxBytes ?? bytes) && !context.serverHeld;

/** Whether a cut is made at a fresh start although the request fits. */
const isUnforced = ({ reason }: Point): boolean => reason !== undefined && reason !== 'window';

/** Cuts the window, to fit `planned` tokens if that is given, and to fit the limit on bytes. */
function cutAt(job: Job, state: FoldState, point: Point, planned: number | undefined): void {
  const { available, head } = point.room;
  const { tokens, bytes } = state;
  const removals = state.removed.length;
  const passing = passingAtEnd(state, slackAt(job, state, point));
  if (planned !== undefined) without(passing, state, () => cut(job, state, planned, head));
  if (passing.blocks.length && state.tokens > available) cut(job, state, available, head);
  if (isTooHeavy(job, bytesOf(blocksOf(state)))) cutBytes(job, state, head);
  state.bytes = bytesOf(blocksOf(state));
  state.tokensAfterCut = state.tokens - passing.tokens;
  state.isStuck = state.tokens > available;
  if (state.tokens !== tokens || state.bytes !== bytes || state.removed.length !== removals)
    state.cuts.push(point.messages);
}

function arriveUpTo(job: Job, state: FoldState, points: readonly Point[], at: number): void {
  for (let unit = points[at - 1]?.units ?? 0; unit < points[at].units; unit++) arrive(job, state, job.units[unit]);
}

function markSent(state: FoldState, { messages }: Point): void {
  state.unseenFrom = messages;
  state.spokenSent = state.spoken;
}

/** The original history up to the point `start`, and the earlier fresh starts that were cuts. */
function afresh(job: Job, points: readonly Point[], start: number): { state: FoldState; earlierCuts: number[] } {
  const state = emptyState();
  const earlierCuts: number[] = [];
  for (let at = 0; at < start; at++) {
    const point = points[at];
    arriveUpTo(job, state, points, at);
    if (isUnforced(point) || (point.reason && state.tokens > point.room.uncut)) earlierCuts.push(point.messages);
    markSent(state, point);
  }
  return { state, earlierCuts };
}

/**
 * Decides about the request that ends at a point. Returns false if the outcome holds only while that request is the
 * last, so that a longer history must not be folded on from it.
 */
function settle(job: Job, state: FoldState, point: Point, isLast: boolean, earlierCuts: readonly number[]): boolean {
  // A request for the provider's own summary replays earlier edits and adds none.
  if (isLast && job.transcript.asksForSummary) return false;
  const waits =
    state.isStuck && state.spans.length > LARGE_WINDOW && state.tokens < state.tokensAfterCut * RETRY_GROWTH;
  const isDue = point.reason !== undefined || (point.messages > job.context.since && !waits);
  if (!isDue && !isLast) return true;

  // After earlier cuts, the original history differs from what was last sent even if it fits.
  const mustCut = earlierCuts.length > 0 || isTooLong(job, state, point);
  const planned = isUnforced(point) ? point.planned : mustCut ? point.room.available : undefined;
  const needsCut = planned !== undefined || isTooHeavy(job, state.bytes);
  if (needsCut) cutAt(job, state, point, planned);
  if (earlierCuts.length) state.cuts.splice(0, 1, ...earlierCuts, point.messages);
  if (state.cuts.length && (isDue || needsCut)) {
    // Quotes must not undo the cut, or the request would go back to being sent as it came.
    quoteRecalled(job, state, Math.min(freeTokens(job, state, point), state.tokensIn - state.tokens - 1));
  }
  return isDue || !needsCut;
}

/** With `observe`, every request of the history is worked out and shown to it. */
export function fold(job: Job, observe?: (point: RequestPoint) => void): Folded {
  const cached = observe ? undefined : resume(job);
  const schedule = cached?.schedule ?? new Schedule(job);
  const { points } = schedule;
  const known = points.length;
  schedule.extend(job);
  const latestStart = points.findLastIndex((point) => point.reason);
  const first = observe ? 0 : Math.max(known, latestStart);

  let state = cached?.state ?? emptyState();
  let mayGoOn = true;
  for (let at = first; at < points.length; at++) {
    const point = points[at];
    const start = point.reason && afresh(job, points, at);
    if (start) state = start.state;
    arriveUpTo(job, state, points, at);
    mayGoOn = settle(job, state, point, at === points.length - 1, start?.earlierCuts ?? []);
    observe?.(observed(job, state, point.messages));
    markSent(state, point);
  }
  if (mayGoOn) remember(job, { state, schedule });

  const last = points.at(-1);
  if (!last) return { state, untilCut: 0, isWorthColdCut: false, isBeyondBudget: false };
  const { available, uncut, isBeyondBudget } = last.room;
  const free = (state.cuts.length ? available - slackAt(job, state, last) : uncut) - state.tokens;
  const { untilStart, isWorthColdCut } = schedule.outlook(job);
  return { state, untilCut: Math.min(free, untilStart), isWorthColdCut, isBeyondBudget };
}
