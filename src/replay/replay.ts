import { FRAME_TOKENS } from '../counting/counter.ts';
import { fold, type RequestPoint } from '../fold/fold.ts';
import { createJob, type Job } from '../fold/job.ts';
import { type PricedModel, withPrices } from '../models/prices.ts';
import type { CompactOptions } from '../options.ts';
import { recallReserve } from '../recall/reserve.ts';
import { recallTool } from '../recall/tool.ts';
import { closingInstruction } from '../summaries/prompt.ts';
import { summaryReserve } from '../summaries/size.ts';
import { offersRecall } from '../text/markers.ts';
import { o200k } from '../tokens/o200k.ts';
import { billsOf, type SentRequest, type SummaryRequest } from './bill.ts';
import { type CacheLifetime, type Caching, cachingOf } from './caching.ts';
import type { Totals } from './totals.ts';

export type ReplayOptions = CompactOptions & {
  /** In place of the lifetime that the request's cache markers ask for. */
  readonly cacheLifetime?: CacheLifetime;
  /** Prices a model's summary at each cut, at the greatest length that an adapter would allow it. */
  readonly summarise?: boolean;
};

/** One request, with both bills up to and including it, in tokens at the model's ordinary input price. */
export interface ReplayStep extends RequestPoint {
  /** Uncompacted, it is too large for the model. It adds to neither bill. */
  readonly beyondWindow: boolean;
  readonly billBefore: number;
  readonly billAfter: number;
}

export interface Replay {
  /** Under the name that the request or the options give it. */
  readonly model: PricedModel;
  /** In tokens. */
  readonly budget: number | undefined;
  readonly caching: Caching;
  readonly steps: readonly ReplayStep[];
  readonly totals: Totals;
}

type Progress = (messagesDone: number, messages: number) => void;

/** A recorded conversation was sent to some model, so where its window is not known, a generous one is assumed. */
const UNKNOWN_WINDOW = 1_000_000;

export const inputLimitOf = (model: PricedModel): number => (model.isWindowKnown ? model.maxInput : UNKNOWN_WINDOW);

/** The tokens of the recall tool, which the adapters give an agent that lacks it. A log may leave the other tools out. */
function recallToolTokens({ transcript, options, head, context }: Job): number {
  const isAgent =
    transcript.tools || transcript.messages.some(({ parts }) => parts.some(({ kind }) => kind === 'call'));
  if (options.recall === false || !isAgent || transcript.serverHeld || offersRecall(head.toolsText)) return 0;
  return context.counter.text(JSON.stringify(recallTool(transcript.format.name)));
}

/** Every request that the conversation made. One counts as a cut only if what is sent really differs from before. */
function requestsOf(job: Job, onProgress?: Progress): RequestPoint[] {
  const { messages } = job.transcript;
  const points: RequestPoint[] = [];
  let hasBeenCut = false;
  let wasEdited = false;
  fold(job, (point) => {
    onProgress?.(point.messages, messages.length);
    // A log ends on the model's last reply, which was never sent back.
    if (messages[point.messages - 1].role === 'model') return;
    // Where the edits save nothing, `compact` returns the request as it came.
    const isEdited = point.tokensAfter < point.tokensBefore;
    hasBeenCut ||= point.cut;
    points.push({ ...point, cut: hasBeenCut && (isEdited !== wasEdited || (isEdited && point.cut)) });
    wasEdited = isEdited;
  });
  return points;
}

function summaryRequestFor({ context }: Job, tokens: number): SummaryRequest {
  return { instructionTokens: context.counter.text(closingInstruction(tokens)) + FRAME_TOKENS, outputTokens: tokens };
}

function totalsOf(steps: readonly ReplayStep[], { prices }: PricedModel): Totals {
  const compared = steps.filter((step) => !step.beyondWindow);
  const { billBefore = 0, billAfter = 0 } = steps.at(-1) ?? {};
  return {
    requests: steps.length,
    cuts: steps.filter((step) => step.cut).length,
    overBudget: steps.filter((step) => !step.fits).length,
    beyondWindow: steps.length - compared.length,
    tokensBefore: compared.reduce((sum, step) => sum + step.tokensBefore, 0),
    tokensAfter: compared.reduce((sum, step) => sum + step.tokensAfter, 0),
    billBefore,
    billAfter,
    ...(prices && { dollarsBefore: (billBefore * prices.input) / 1e6, dollarsAfter: (billAfter * prices.input) / 1e6 }),
  };
}

/**
 * What each request of a recorded conversation would have cost as it was, and had they all gone through an adapter.
 * Compaction already walks through every earlier request, so watching one walk is enough.
 */
export function replay(request: unknown, replayOptions: ReplayOptions, onProgress?: Progress): Replay {
  const { cacheLifetime, summarise, ...given } = replayOptions;
  const options = { ...given, everyRequest: true };
  const plain = createJob(o200k, request, options);
  const { budget, counter } = plain.context;
  const toolTokens = recallToolTokens(plain);
  const summaryTokens = summarise && budget ? summaryReserve(budget) : 0;
  const added = toolTokens + summaryTokens;
  const reserve = (tokens: number): number => summaryTokens + (toolTokens ? recallReserve(tokens) : 0);
  const job = added ? createJob(o200k, request, options, { offersRecall: toolTokens > 0, reserve }) : plain;

  const points = requestsOf(job, onProgress);
  const firstCut = points.findIndex((point) => point.cut);
  const sent: SentRequest[] = points.map(({ tokensAfter, cut }, index) => ({
    tokens: tokensAfter + (firstCut >= 0 && index >= firstCut ? added : 0),
    cut,
    changesTools: index === firstCut && toolTokens > 0,
  }));

  const model = { ...withPrices(counter.model, options.modelInfo), name: options.model ?? job.transcript.model };
  const found = cachingOf(job.transcript, counter);
  const caching = { ...found, lifetime: cacheLifetime ?? found.lifetime };
  const uncompacted = points.map(({ tokensBefore }) => ({ tokens: tokensBefore, cut: false }));
  const before = billsOf(uncompacted, model, caching);
  const after = billsOf(sent, model, caching, summaryTokens ? summaryRequestFor(job, summaryTokens) : undefined);

  const sums = { before: 0, after: 0 };
  const steps = points.map((point, index): ReplayStep => {
    const beyondWindow = point.tokensBefore > inputLimitOf(model);
    if (!beyondWindow) {
      sums.before += before[index];
      sums.after += after[index];
    }
    const bills = { billBefore: Math.round(sums.before), billAfter: Math.round(sums.after) };
    return { ...point, tokensAfter: sent[index].tokens, beyondWindow, ...bills };
  });
  return { model, budget, caching, steps, totals: totalsOf(steps, model) };
}
