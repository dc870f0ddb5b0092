import { countTranscript } from '../counting/count-request.ts';
import { fold, type RequestPoint } from '../fold/fold.ts';
import { createJob, type Job } from '../fold/job.ts';
import type { CompactOptions } from '../options.ts';
import { o200k } from '../tokens/o200k.ts';
import { type CachePrices, runningBill } from './bill.ts';

/** One request, with both bills up to and including it, in uncached input tokens. */
export interface ReplayStep extends RequestPoint {
  readonly billBefore: number;
  readonly billAfter: number;
}

/** Sums over all requests. `Before` is without compaction, `After` with it. */
export interface Totals {
  readonly requests: number;
  readonly cuts: number;
  readonly overBudget: number;
  readonly tokensBefore: number;
  readonly tokensAfter: number;
  readonly billBefore: number;
  readonly billAfter: number;
}

export interface Replay {
  readonly steps: readonly ReplayStep[];
  readonly totals: Totals;
}

/** Tools and system text, whether the format holds that text in a field or in its first messages. */
function headTokens({ transcript, context }: Job): number {
  const end = transcript.messages.findIndex((message) => message.role !== 'system');
  return countTranscript({ ...transcript, messages: transcript.messages.slice(0, Math.max(0, end)) }, context.counter)
    .total;
}

/**
 * What each request of a recorded conversation would have cost as it was, and had they all gone through `compact`.
 * Compaction already walks through every earlier request, so watching one walk is enough.
 */
export function replay(
  request: unknown,
  options: CompactOptions,
  prices: CachePrices,
  onProgress?: (messagesDone: number, messages: number) => void,
): Replay {
  const job = createJob(o200k, request, { ...options, everyRequest: true });
  const { messages } = job.transcript;
  const points: RequestPoint[] = [];
  fold(job, (point) => {
    // A log ends on the model's last reply, which was never sent back.
    if (messages[point.messages - 1].role !== 'model') points.push(point);
    onProgress?.(point.messages, messages.length);
  });

  const head = headTokens(job);
  const before = runningBill(
    points.map((point) => ({ tokens: point.tokensBefore, cut: false })),
    head,
    prices,
  );
  const after = runningBill(
    points.map((point) => ({ tokens: point.tokensAfter, cut: point.cut })),
    head,
    prices,
  );
  const steps = points.map((point, i) => ({
    ...point,
    billBefore: Math.round(before[i]),
    billAfter: Math.round(after[i]),
  }));
  return {
    steps,
    totals: {
      requests: steps.length,
      cuts: steps.filter((step) => step.cut).length,
      overBudget: steps.filter((step) => !step.fits).length,
      tokensBefore: steps.reduce((sum, step) => sum + step.tokensBefore, 0),
      tokensAfter: steps.reduce((sum, step) => sum + step.tokensAfter, 0),
      billBefore: steps.at(-1)?.billBefore ?? 0,
      billAfter: steps.at(-1)?.billAfter ?? 0,
    },
  };
}
