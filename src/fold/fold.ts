// The walk through each point at which a request was sent. What it decides at a point depends only on what existed
// then, so each request extends the one before it, except at a cut.
import { FRAME_TOKENS } from '../counting/counter.ts';
import type { Block } from '../history/block.ts';
import { blocksOf, tokensOf } from '../history/window.ts';
import { bytesOf } from '../passes/heavy-media.ts';
import { arrive } from './arrive.ts';
import { remember, resume } from './cache.ts';
import { cut, cutBytes } from './cut.ts';
import type { Job } from './job.ts';
import { PASSING_SHARE, passingBlocks, without } from './passing.ts';
import { quoteRecalled, tokensToRecall } from './remember.ts';
import { Rendering } from './render.ts';
import type { FoldState } from './state.ts';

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

/** The head, rounded up to about a hundredth of the budget, so that a timestamp in it seldom moves a cut. */
function roundedHead({ headTokens }: Job, system: number, budget: number): number {
  if (!Number.isFinite(budget)) return headTokens;
  const step = 2 ** Math.max(0, Math.min(8, Math.floor(Math.log2(budget / 100))));
  return Math.ceil((headTokens + system) / step) * step - system;
}

function pointOf(job: Job, state: FoldState, messages: number): RequestPoint {
  const tokensBefore = state.tokensIn + job.headTokens;
  const isPlain = !state.note && !state.appendices.length && !state.joined.size;
  const tokensAfter = Math.min(tokensBefore, (isPlain ? state : new Rendering(job, state)).tokens + job.headTokens);
  const fits = tokensAfter <= (job.context.budget ?? tokensAfter);
  return { messages, tokensBefore, tokensAfter, cut: state.cuts.at(-1) === messages, fits };
}

/** How the budget divides at a request point. */
function limitsAt(job: Job, state: FoldState): { head: number; available: number; slack: number } {
  const { budget = Number.POSITIVE_INFINITY, reserve, serverHeld } = job.context;
  const head = roundedHead(job, state.leadingSystemTokens, budget) + reserve;
  const available = budget - head;
  const isRoomy = !serverHeld && Number.isFinite(budget) && state.tokensAfterCut <= TIGHT * available;
  return { head, available, slack: isRoomy ? PASSING_SHARE * budget : 0 };
}

const tokensOfPassing = (passing: readonly { block: Block }[]): number =>
  tokensOf(passing.map(({ block }) => block)) - (passing.at(-1)?.block.index ? FRAME_TOKENS : 0);

/** What can be added to the window before it needs a cut, whether or not the host has added a passing block. */
function freeTokens(job: Job, state: FoldState): number {
  const { available, slack } = limitsAt(job, state);
  return available - state.tokens - Math.max(0, slack - tokensOfPassing(passingBlocks(state, slack)));
}

/** The cut that the window needs at this point, if it needs one. */
function neededCut(job: Job, state: FoldState): (() => void) | undefined {
  const { context, headTokens } = job;
  const { budget = Number.POSITIVE_INFINITY, maxBytes = Number.POSITIVE_INFINITY } = context;
  const { head, available, slack } = limitsAt(job, state);
  const isFirst = !state.cuts.length;
  // Until the first cut the true size decides, so that a request that fits is never touched.
  const isOver = state.tokens > (isFirst ? budget - headTokens : available);
  // Chat memory may ask for a cut, but only where the last one left as much as it needs.
  const toRecall = isFirst || isOver ? 0 : tokensToRecall(job, state, available - slack - state.tokens);
  const margin = slack + (state.tokensAfterCut + slack + toRecall <= available ? toRecall : 0);
  const isNear = !isFirst && state.tokens + margin > available;
  const isHeavy = state.bytes > maxBytes && !context.serverHeld;
  if (!isOver && !isNear && !isHeavy) return undefined;
  const passing = passingBlocks(state, slack);
  const passingTokens = tokensOfPassing(passing);
  const isLong = isOver || (isNear && state.tokens - passingTokens + margin > available);
  if (!isLong && !isHeavy) return undefined;
  return () => {
    if (isLong) without(passing, state, () => cut(job, state, available, head));
    if (passing.length && state.tokens > available) cut(job, state, available, head);
    if (isHeavy && bytesOf(blocksOf(state)) > maxBytes) cutBytes(job, state, head);
    state.bytes = bytesOf(blocksOf(state));
    state.tokensAfterCut = state.tokens - passingTokens;
    state.isStuck = state.tokens > available;
  };
}

export function fold(job: Job, observe?: (point: RequestPoint) => void): FoldState {
  const { units, context } = job;
  const { messages } = job.transcript;
  const { state, next } = resume(job, !observe);
  let isFinalOnly = false;

  for (let at = next; at < units.length; at++) {
    const unit = units[at];
    arrive(job, state, unit);
    const isLast = at === units.length - 1;
    const isPoint = messages[unit.end - 1].role !== 'model' && messages[unit.end]?.role === 'model';
    if (!isPoint && !isLast) continue;

    const makeCut = neededCut(job, state);
    const waits =
      state.isStuck && state.spans.length > LARGE_WINDOW && state.tokens < state.tokensAfterCut * RETRY_GROWTH;
    const isDue = unit.end > context.since && !waits;
    // A request for the provider's own summary replays earlier edits and adds none.
    const isExempt = isLast && job.transcript.asksForSummary === true;
    if (isLast) isFinalOnly = isExempt || (makeCut !== undefined && !isDue);
    if (makeCut && !isExempt && (isDue || isLast)) {
      const {
        tokens,
        bytes,
        removed: { length },
      } = state;
      makeCut();
      if (state.tokens !== tokens || state.bytes !== bytes || state.removed.length !== length)
        state.cuts.push(unit.end);
    }
    if (state.cuts.length && !isExempt && (isDue || isFinalOnly)) quoteRecalled(job, state, freeTokens(job, state));
    observe?.(pointOf(job, state, unit.end));
    state.unseenFrom = unit.end;
    state.spokenSent = state.spoken;
  }
  if (!isFinalOnly) remember(job, state);
  return state;
}
