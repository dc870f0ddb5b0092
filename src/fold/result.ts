import { isExact } from '../counting/counter.ts';
import { describeFloor, floorShares } from '../history/floor.ts';
import type { Compacted } from '../report.ts';
import { listEdits } from './edits.ts';
import type { Job } from './job.ts';
import { NOTE_TOKENS } from './note.ts';
import { Rendering } from './render.ts';
import type { FoldState } from './state.ts';

export function resultOf(job: Job, state: FoldState): Compacted<unknown> {
  const { context, transcript, headTokens } = job;
  const budget = context.budget ?? Number.POSITIVE_INFINITY;
  const tokensBefore = state.tokensIn + headTokens;
  const rendering = new Rendering(job, state);
  const { tokens } = rendering;
  // Cutting that saves nothing would only lose text and break the cache.
  const found = tokens < state.tokensIn ? listEdits(job, state, rendering) : [];
  const onlyMovesNote =
    tokens + headTokens > budget && state.tokensIn - tokens < NOTE_TOKENS && found.every(({ pass }) => pass === 'note');
  const edits = onlyMovesNote ? [] : found;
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
      fits,
      ...(!fits && { floor: describeFloor(floorShares(state, job.head, context.serverHeld), tokensAfter, budget) }),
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
