import { isExact } from '../counting/counter.ts';
import { describeFloor, floorShares } from '../history/floor.ts';
import type { Compacted, Floor } from '../report.ts';
import { listEdits } from './edits.ts';
import type { Folded } from './fold.ts';
import type { Job } from './job.ts';
import { NOTE_TOKENS } from './note.ts';
import { Rendering } from './render.ts';
import type { FoldState } from './state.ts';

/** The shares of a floor that will be in every later request too. */
export const NEVER_CUT: readonly Floor['cause'][] = ['system', 'tools', 'pins'];

/** A cut of earlier output that still does not fit, and leaves more than this share of it, is not made. */
const FUTILE = 0.8;

function floorOf({ head, context }: Job, state: FoldState, tokens: number, budget: number, hasRoom: boolean): Floor {
  const shares = floorShares(state, head, context.serverHeld);
  if (!hasRoom) return describeFloor(shares, tokens, budget);
  // The history was given room to work in, so it is not at its floor.
  const fixed = [...shares].filter(([cause]) => NEVER_CUT.includes(cause));
  return describeFloor(
    new Map(fixed),
    fixed.reduce((sum, [, share]) => sum + share, 0),
    budget,
  );
}

export function resultOf(job: Job, state: FoldState, outlook?: Omit<Folded, 'state'>): Compacted<unknown> {
  const { context, transcript, headTokens } = job;
  const budget = context.budget ?? Number.POSITIVE_INFINITY;
  const tokensBefore = state.tokensIn + headTokens;
  const rendering = new Rendering(job, state);
  const { tokens } = rendering;
  // Cutting that saves nothing would only lose text and break the cache.
  const found = tokens < state.tokensIn ? listEdits(job, state, rendering) : [];
  // Output that did not fit must not be whittled down each time that it is fed back.
  const isFutile =
    tokens + headTokens > budget &&
    (state.earlierOmission
      ? tokens > FUTILE * state.tokensIn
      : state.tokensIn - tokens < NOTE_TOKENS && found.every(({ pass }) => pass === 'note'));
  const edits = isFutile ? [] : found;
  const rendered = edits.length ? rendering.messages() : undefined;
  const tokensAfter = rendered ? tokens + headTokens : tokensBefore;
  const quoted = new Set(rendered ? state.appendices.flatMap((appendix) => appendix.quoted ?? []) : []);
  const fits = tokensAfter <= budget;
  return {
    body: rendered ? transcript.withMessages(rendered.messages) : job.request,
    report: {
      format: transcript.format.name,
      engine: context.kernels.name,
      ...(context.budget && { budget: context.budget }),
      ...(context.budget && outlook && { nextCut: tokensAfter + Math.max(0, Math.floor(outlook.untilCut)) }),
      fits,
      ...(!fits && { floor: floorOf(job, state, tokensAfter, budget, Boolean(outlook?.isBeyondBudget)) }),
      tokensBefore,
      tokensAfter,
      exact: isExact(transcript, context.counter),
      edits,
      cuts: rendered ? [...state.cuts] : [],
      sources: rendered?.sources ?? [...transcript.messages.keys()],
      recalled: [...quoted].filter((index) => index >= 0).sort((a, b) => a - b),
      bindsThinking: context.bindsThinking,
      unanswered: job.unanswered,
    },
  };
}
