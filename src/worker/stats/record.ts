// Follows a proxied request, and writes its figures to the caller's stats and to the log.
import type { Context } from 'hono';
import type { AdapterReport, SummaryReport } from '../../adapters/hooks.ts';
import type { Pipeline } from '../../adapters/pipeline.ts';
import type { Call, Send } from '../../adapters/send.ts';
import { fieldsOf } from '../../formats/shape.ts';
import { pricedModel } from '../../models/prices.ts';
import { finishAfterReply } from '../after-reply.ts';
import type { AppEnv, LogFields } from '../env.ts';
import type { ProxyOptions } from '../proxy-options.ts';
import { dayOf, differenceOf, type Figures, type StatsStore, sumOf } from './figures.ts';
import { type Meter, meterFor } from './meter.ts';
import { billedFigures, billOf, firstUsageOf } from './request-figures.ts';

/** The name comes from the request. One that does not look like a model's could be anything, and is not kept. */
const modelName = (name = ''): string => (/^[\w.:/@+[\]-]{1,120}$/.test(name) ? name : 'unknown');

const declinesUsage = ({ options, request }: Call): boolean =>
  options.format === 'openai-chat' && request.stream === true && !fieldsOf(request.stream_options).include_usage;

function logFieldsOf(report: AdapterReport, figures: Figures): LogFields {
  const { model, budget, tokensBefore, tokensAfter, fits, cut, recovered, observed, summaries, summaryError } = report;
  const { recalls, inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens } = figures;
  return {
    ...{ model: modelName(model), budget, tokensBefore, tokensAfter, fits, cut, recovered, observed },
    ...(recalls > 0 && { recalls }),
    ...(summaries > 0 && { summaries }),
    ...(summaryError && { summaryFailed: true }),
    ...(inputTokens > 0 && { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens }),
  };
}

/** The same `send`, which says in the log when the provider's stream breaks. */
function notingBreaks(send: Send, log: LogFields): Send {
  return async (call) => {
    const { signal, purpose } = call;
    const reply = await send(call);
    const { stream } = reply;
    if (!stream || purpose === 'summary') return reply;
    const note = (error: unknown): never => {
      log.code = signal?.aborted ? 'cancelled' : 'upstream';
      throw error;
    };
    return { ...reply, stream: { ...stream, read: () => stream.read().catch(note) } };
  };
}

export class RequestStats {
  readonly #c: Context<AppEnv>;
  readonly #store: StatsStore | undefined;
  readonly #options: ProxyOptions;
  /** A request that was skipped has none. */
  #meter: Meter | undefined;
  #declinesUsage = false;
  /** Takes the report when the reply is over. */
  onReport: (report: AdapterReport | undefined) => void = () => {};
  readonly #lastReport = new Promise<AdapterReport | undefined>((resolve) => {
    this.onReport = resolve;
  });

  constructor(c: Context<AppEnv>, store: StatsStore | undefined, options: ProxyOptions) {
    this.#c = c;
    this.#store = store;
    this.#options = options;
  }

  /** A summary is written in the background, perhaps long after the request. The client alone would not pay for it. */
  readonly onSummary = ({ model, usage, error }: SummaryReport): void => {
    const bill = usage && billedFigures(pricedModel(model, undefined, this.#options.modelInfo), usage);
    void this.#add(dayOf(Date.now()), model, sumOf([error ? { summaryFailures: 1 } : { summaries: 1 }, bill ?? {}]));
  };

  /** The pipeline to send the request through. */
  metering(pipeline: Pipeline): Pipeline {
    const { log } = this.#c.var;
    return async (incoming, send) => {
      const sentAt = Date.now();
      const reply = await pipeline(incoming, notingBreaks(send, log));
      if (!reply.report) return reply;
      this.#meter = meterFor(reply.call, reply.report, sentAt);
      this.#declinesUsage = declinesUsage(reply.call);
      if (!this.#meter.model.isWindowKnown) log.unknownModel = true;
      return reply;
    };
  }

  /**
   * Stores what is known when the reply begins, and the rest when it ends. workerd can drop a request without notice when
   * its client hangs up. Asking it to wait for the reply's end would keep the provider generating for nobody.
   */
  async record(report: AdapterReport | undefined, isAccepted: boolean): Promise<void> {
    const { signal } = this.#c.req.raw;
    // A client that has hung up may never read the reply to its end, nor cancel it.
    if (!report || signal.aborted) this.onReport(report);
    else signal.addEventListener('abort', () => setTimeout(() => this.onReport(report)));

    const day = dayOf(Date.now());
    const first = this.#figuresOf(report, isAccepted);
    const begun = this.#add(day, report?.model, first);
    const last = await this.#lastReport;
    if (last) this.#meter?.close(firstUsageOf(last));
    const all = this.#figuresOf(last, isAccepted);
    if (last) Object.assign(this.#c.var.log, logFieldsOf(last, all));
    await Promise.all([begun, this.#add(day, report?.model, differenceOf(all, first))]);
  }

  /** A request that the provider refused will come again, and what was done to it is counted then. */
  #figuresOf(report: AdapterReport | undefined, isAccepted: boolean): Figures {
    if (!report || !this.#meter) return sumOf([{ requests: 1, skipped: 1, withoutUsage: 1 }]);
    const { cut, fits, recalls, recovered } = report;
    const whyNoUsage = isAccepted ? { usageNotAsked: Number(this.#declinesUsage) } : { refused: 1 };
    return sumOf([
      { requests: 1, recalls },
      isAccepted ? { cuts: Number(cut), overBudget: Number(!fits), recoveries: recovered ? 1 : 0 } : {},
      billOf(report, this.#meter) ?? { withoutUsage: 1, ...whyNoUsage },
    ]);
  }

  async #add(day: string, model: string | undefined, figures: Figures): Promise<void> {
    if (!this.#store || !Object.values(figures).some(Boolean)) return;
    const { caller, log } = this.#c.var;
    const row = { day, model: modelName(model), observed: Boolean(this.#options.observe), ...figures };
    // Stats that cannot be written must not cost the caller a reply.
    const added = this.#store.add(caller, row).catch(() => {
      log.code ??= 'persistence';
    });
    finishAfterReply(this.#c, added);
    await added;
  }
}
