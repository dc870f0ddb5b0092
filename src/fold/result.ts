import { isExact } from '../counting/counter.ts';
import type { Window } from '../history/window.ts';
import { writeLedger } from '../ledger/host.ts';
import type { Compacted } from '../report.ts';
import { listEdits } from './edits.ts';
import { floorOf } from './floor.ts';
import type { Job } from './job.ts';
import { withSummary } from './note.ts';
import { render } from './render.ts';

export function resultOf(job: Job, folded: Window): Compacted<unknown> {
  const { context, transcript, headTokens } = job;
  const budget = context.budget ?? Number.POSITIVE_INFINITY;
  const tokensBefore = folded.tokensIn + headTokens;
  const window = withSummary(job, folded);
  const tokens = writeLedger(window, context);
  // Cutting that saves nothing would only lose text and break the cache.
  const edits = tokens < window.tokensIn ? listEdits(job, window) : [];
  const rendered = edits.length ? render(job, window) : undefined;
  const tokensAfter = rendered ? tokens + headTokens : tokensBefore;
  const fits = tokensAfter <= budget;
  return {
    body: rendered ? transcript.withMessages(rendered.messages) : job.request,
    report: {
      format: transcript.format.name,
      engine: context.kernels.name,
      ...(context.budget && { budget: context.budget }),
      fits,
      ...(!fits && { floor: floorOf(job, window, tokensAfter) }),
      tokensBefore,
      tokensAfter,
      exact: isExact(transcript, context.counter),
      edits,
      cuts: rendered ? [...window.cuts] : [],
      sources: rendered?.sources ?? [...transcript.messages.keys()],
      bindsThinking: context.bindsThinking,
      unanswered: job.unanswered,
    },
  };
}
