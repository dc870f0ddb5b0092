import { clientLimitOf } from '../billing/baseline.ts';
import { certainExpiryMs } from '../billing/cache-expiry.ts';
import { type CacheLifetime, type Caching, cachingOf } from '../billing/caching.ts';
import { billBothWays, type RecordedRequest, type SummaryRequest } from '../billing/recorded.ts';
import { countFixedPart } from '../counting/count-request.ts';
import { FRAME_TOKENS } from '../counting/counter.ts';
import { compactWith } from '../fold/compact.ts';
import { fold, type RequestPoint } from '../fold/fold.ts';
import { type Additions, createJob, type Job } from '../fold/job.ts';
import type { FormatName, Json, Transcript } from '../formats/format.ts';
import { REPLY_FORMATS } from '../formats/replies/replies.ts';
import { type PricedModel, withPrices } from '../models/prices.ts';
import type { CompactOptions } from '../options.ts';
import { recallReserve } from '../recall/reserve.ts';
import { recallTool } from '../recall/tool.ts';
import type { Compacted } from '../report.ts';
import { closingInstruction } from '../summaries/prompt.ts';
import { summaryReserve } from '../summaries/size.ts';
import { offersRecall } from '../text/markers.ts';
import { o200k } from '../tokens/o200k.ts';
import { withoutClosingReply } from './closing-reply.ts';
import type { Totals } from './totals.ts';

/** As `wrap` and `serve` have it. */
export const DEFAULT_BUDGET = 'auto';

/** The default count for Claude errs high by about this factor. docs/models.md has the measurement. */
const CLAUDE_OVERCOUNT = 1.06;

/** What a log knows of its conversation besides the request. */
interface Logged {
  /** When each of the request's messages was complete, in milliseconds. Without them the cache never expires. */
  readonly times?: readonly number[];
  /**
   * The input that the first request was billed. What that has over the logged request is taken for system text and
   * tools that the log leaves out. They count in both bills, and not in the budget.
   */
  readonly firstBilledTokens?: number;
  /** In place of the lifetime that the request's cache markers ask for. */
  readonly cacheLifetime?: CacheLifetime;
}

export type ReplayOptions = CompactOptions &
  Logged & {
    /** Prices a model's summary at each cut, at the greatest length that an adapter would allow it. */
    readonly summarise?: boolean;
  };

/** One request, with both bills up to and including it, in tokens at the model's ordinary input price. */
export interface ReplayStep extends RequestPoint {
  /** What the client alone would have sent. It is `tokensBefore` until the client first compacts. */
  readonly tokensAlone: number;
  /** The client alone would have compacted its history just before this request. */
  readonly clientCompacts: boolean;
  readonly billBefore: number;
  readonly billAfter: number;
}

export interface Replay {
  /** Under the name that the request or the options give it. */
  readonly model: PricedModel;
  /** In tokens. */
  readonly budget: number | undefined;
  /** The size at which the client alone is taken to compact. */
  readonly clientLimit: number;
  readonly caching: Caching;
  /** The requests had times, so the cache expired between some, or could have. */
  readonly isTimed: boolean;
  readonly steps: readonly ReplayStep[];
  readonly totals: Totals;
}

/** The options with which the command line and the playground replay a recording: its own, then the user's. */
export function replayOptionsFor(
  { times, firstBilledTokens, cacheLifetime }: Logged,
  given: ReplayOptions = {},
): ReplayOptions {
  return {
    ...given,
    budget: given.budget ?? DEFAULT_BUDGET,
    cacheLifetime: given.cacheLifetime ?? cacheLifetime,
    times,
    firstBilledTokens,
  };
}

type Progress = (messagesDone: number, messages: number) => void;

const withRecallTool = (body: unknown, format: FormatName): Json | undefined =>
  REPLY_FORMATS[format]?.withTool(body as Json, recallTool(format));

/** The tokens of the recall tool, which the adapters give an agent that lacks it. A log may leave the other tools out. */
function recallToolTokens({ request, transcript, options, head, context }: Job): number {
  const { tools, messages, format, serverHeld } = transcript;
  const takesTool = tools
    ? withRecallTool(request, format.name)
    : messages.some(({ parts }) => parts.some(({ kind }) => kind === 'call'));
  if (options.recall === false || !takesTool || serverHeld || offersRecall(head.toolsText)) return 0;
  return context.counter.text(JSON.stringify(recallTool(format.name)));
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

/** Our tokens for each that the provider counts. A client compacts by the provider's count. */
function countPerToken({ options: { counter = 'model', modelInfo }, context }: Job): number {
  const { model, modelTokens } = context.counter;
  const errsHigh = counter === 'model' && model.family === 'claude' && modelInfo?.tokenScale === undefined;
  return errsHigh ? CLAUDE_OVERCOUNT : 1 / modelTokens;
}

function totalsOf(steps: readonly ReplayStep[], { prices }: PricedModel): Totals {
  const { billBefore = 0, billAfter = 0 } = steps.at(-1) ?? {};
  return {
    requests: steps.length,
    cuts: steps.filter((step) => step.cut).length,
    overBudget: steps.filter((step) => !step.fits).length,
    clientCompactions: steps.filter((step) => step.clientCompacts).length,
    tokensBefore: steps.reduce((sum, step) => sum + step.tokensAlone, 0),
    tokensAfter: steps.reduce((sum, step) => sum + step.tokensAfter, 0),
    billBefore,
    billAfter,
    ...(prices && { dollarsBefore: (billBefore * prices.input) / 1e6, dollarsAfter: (billAfter * prices.input) / 1e6 }),
  };
}

/** The message counts of the requests that came more than `expiryMs` after the one before. */
function coldPoints({ messages }: Transcript, times: readonly number[], expiryMs: number): number[] {
  const counts = messages.flatMap(({ role }, at) =>
    role !== 'model' && (messages[at + 1]?.role ?? 'model') === 'model' ? at + 1 : [],
  );
  return counts.filter((count, index) => index > 0 && times[count - 1] - times[counts[index - 1] - 1] > expiryMs);
}

/** How an adapter would compact the conversation, and what it would add to each request from the first cut on. */
interface Adapted {
  readonly job: Job;
  readonly options: CompactOptions;
  readonly additions?: Additions;
  readonly caching: Caching;
  readonly toolTokens: number;
  readonly summaryTokens: number;
}

function adapt(request: unknown, replayOptions: ReplayOptions): Adapted {
  const { times, firstBilledTokens, cacheLifetime, summarise, ...given } = replayOptions;
  const options = { ...given, everyRequest: true };
  const plain = createJob(o200k, request, options);
  const { budget, counter } = plain.context;
  const found = cachingOf(plain.transcript, counter);
  const caching = { ...found, lifetime: cacheLifetime ?? found.lifetime };
  const toolTokens = recallToolTokens(plain);
  const summaryTokens = summarise && budget ? summaryReserve(budget) : 0;
  // A log that shows the lifetime was made with markers, though it leaves them out.
  const assumesMarker = found.assumesMarker && !cacheLifetime;
  const expiryMs = certainExpiryMs(counter.model, { ...caching, assumesMarker });
  const additions = {
    coldAt: times && coldPoints(plain.transcript, times, expiryMs),
    isCacheBrief: caching.lifetime === 'short' && !assumesMarker,
    leavesRoom: true,
    offersRecall: toolTokens > 0,
    reserve: (tokens: number): number => summaryTokens + (toolTokens ? recallReserve(tokens) : 0),
  };
  return { job: createJob(o200k, request, options, additions), options, additions, caching, toolTokens, summaryTokens };
}

/**
 * What each request of a recorded conversation would have cost from the client alone, and had they all gone through an
 * adapter. Compaction already walks through every earlier request, so watching one walk is enough.
 */
export function replay(request: unknown, replayOptions: ReplayOptions, onProgress?: Progress): Replay {
  const { times, firstBilledTokens = 0, modelInfo } = replayOptions;
  const { job, caching, toolTokens, summaryTokens } = adapt(request, replayOptions);
  const { transcript, context } = job;
  const model = { ...withPrices(context.counter.model, modelInfo), name: replayOptions.model ?? transcript.model };

  const points = requestsOf(job, onProgress);
  const unloggedTokens = Math.max(0, firstBilledTokens - (points[0]?.tokensBefore ?? 0));
  const firstCut = points.findIndex((point) => point.cut);
  const sentAt = points.map(({ messages }) => times?.[messages - 1] ?? 0);
  const hasBeenCut = (index: number): boolean => firstCut >= 0 && index >= firstCut;
  const requests = points.map(({ tokensBefore, tokensAfter, cut }, index): RecordedRequest => {
    const added = hasBeenCut(index) ? toolTokens + summaryTokens : 0;
    return {
      wholeTokens: tokensBefore + unloggedTokens,
      compactedTokens: tokensAfter + added + unloggedTokens,
      cut,
      changesTools: index === firstCut && toolTokens > 0,
      idleMs: index > 0 ? sentAt[index] - sentAt[index - 1] : 0,
    };
  });
  const largestSent = requests.reduce((most, each) => Math.max(most, each.compactedTokens), 0);
  const clientLimit = clientLimitOf(model, largestSent / countPerToken(job), replayOptions.clientLimit);
  const billed = billBothWays(requests, {
    model,
    clientLimit: clientLimit * countPerToken(job),
    // The agents whose logs leave out their system text all have the provider keep it.
    caching: { ...caching, keptTokens: caching.keptTokens + unloggedTokens },
    fixedTokens: countFixedPart(transcript, context.counter) + unloggedTokens,
    summary: summaryTokens ? summaryRequestFor(job, summaryTokens) : undefined,
  });

  // Where a log leaves the tools out, the recall tool is in the bill alone, as they are.
  const shownTokens = summaryTokens + (transcript.tools ? toolTokens : 0);
  const sums = { before: 0, after: 0 };
  const steps = billed.map(({ aloneTokens, aloneBill, compactedBill, clientCompacts }, index): ReplayStep => {
    sums.before += aloneBill;
    sums.after += compactedBill;
    return {
      ...points[index],
      tokensAfter: points[index].tokensAfter + (hasBeenCut(index) ? shownTokens : 0),
      tokensAlone: aloneTokens - unloggedTokens,
      clientCompacts,
      billBefore: Math.round(sums.before),
      billAfter: Math.round(sums.after),
    };
  });
  const isTimed = times !== undefined;
  return { model, budget: context.budget, clientLimit, caching, isTimed, steps, totals: totalsOf(steps, model) };
}

/**
 * The last request of a replay, as the adapter would have sent it: without the model's closing reply, and from the
 * first cut on with the recall tool, if the request has tools. It holds no summary.
 */
export function lastRequestOf(request: unknown, replayOptions: ReplayOptions): Compacted<unknown> {
  const { job, options, additions, toolTokens } = adapt(request, replayOptions);
  const { transcript } = job;
  const { body, report } = compactWith(o200k, withoutClosingReply(transcript), options, additions);
  if (!transcript.tools || !toolTokens || !report.cuts.length) return { body, report };
  return {
    body: withRecallTool(body, transcript.format.name),
    report: { ...report, tokensAfter: report.tokensAfter + toolTokens },
  };
}
