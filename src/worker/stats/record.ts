// Turns a proxied request into figures, for the caller's stats and for the log.
import type { Context } from 'hono';
import type { AdapterReport } from '../../adapters/reporting.ts';
import { dollarsFor, inputTokensOf, type PricedModel, pricedModel, type Usage } from '../../models/prices.ts';
import type { AppEnv, LogFields } from '../env.ts';
import type { ProxyOptions } from '../proxy-options.ts';
import { inputWithCompaction, inputWithoutCompaction } from './estimate.ts';
import { dayOf, differenceOf, type Figures, type StatsStore, sumOf } from './figures.ts';

/** The name comes from the request. One that does not look like a model's could be anything, and is not kept. */
const modelName = (name = ''): string => (/^[\w.:/@+[\]-]{1,120}$/.test(name) ? name : 'unknown');

function dollarsOf(model: PricedModel, usage: Partial<Usage>): number {
  const { input = 0, output = 0 } = dollarsFor(model, usage) ?? {};
  return input + output;
}

function billOf(report: AdapterReport, model: PricedModel): Partial<Figures> {
  const billed = report.requests.flatMap(({ usage }) => usage ?? []);
  const rounds = report.requests.flatMap(({ purpose, usage }) => (purpose !== 'summary' && usage) || []);
  // The other way there would have been one request, with no summary and no recall, and only the last answer.
  const [first] = rounds;
  const estimated = first && {
    ...(report.observed ? inputWithCompaction(first, report) : inputWithoutCompaction(first, report, model)),
    output: rounds.at(-1)?.output,
  };
  return sumOf([
    ...billed.map((usage) => ({
      inputTokens: inputTokensOf(usage),
      cacheReadTokens: usage.cacheRead,
      cacheWriteTokens: usage.cacheWrite + usage.longCacheWrite,
      outputTokens: usage.output,
      dollars: dollarsOf(model, usage),
    })),
    estimated
      ? {
          estimatedInputTokens: Math.round(inputTokensOf(estimated)),
          estimatedDollars: dollarsOf(model, estimated),
          withoutPrice: model.prices ? 0 : 1,
        }
      : { withoutUsage: 1 },
  ]);
}

export interface Outcome {
  /** The report when the reply begins. A request that was skipped has none. */
  readonly report: AdapterReport | undefined;
  /** The report when the reply is over. */
  readonly lastReport: Promise<AdapterReport | undefined>;
  /** The provider took the request. One that it refused will come again, and its cut is counted then. */
  readonly ok: boolean;
  readonly options: ProxyOptions;
}

function figuresOf(report: AdapterReport | undefined, { ok, options }: Outcome): Figures {
  if (!report) return sumOf([{ requests: 1, skipped: 1, withoutUsage: 1 }]);
  const { cut, recalls, summaries, recovered, model, format } = report;
  return sumOf([
    { requests: 1, cuts: Number(cut && ok), recalls, summaries, recoveries: Number(Boolean(recovered) && ok) },
    billOf(report, pricedModel(model, format, options.modelInfo)),
  ]);
}

function logFieldsOf(report: AdapterReport, figures: Figures): LogFields {
  const { model, tokensBefore, tokensAfter, fits, cut, recovered, observed, summaryError } = report;
  const { recalls, summaries, inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens } = figures;
  return {
    ...{ model: modelName(model), tokensBefore, tokensAfter, fits, cut, recovered, observed },
    ...(recalls > 0 && { recalls }),
    ...(summaries > 0 && { summaries }),
    ...(summaryError && { summaryFailed: true }),
    ...(inputTokens > 0 && { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens }),
  };
}

/** A Worker is stopped when its reply ends, unless it asks to finish something. Node needs no asking, and Hono throws. */
function finishAfterReply(c: Context<AppEnv>, work: Promise<unknown>): void {
  try {
    c.executionCtx.waitUntil(work);
  } catch {}
}

/**
 * Stores what is known when the reply begins, and the rest when it ends. workerd can drop a request without notice when
 * its client hangs up. Asking it to wait for the reply's end would keep the provider generating for nobody.
 */
export async function record(c: Context<AppEnv>, store: StatsStore | undefined, outcome: Outcome): Promise<void> {
  const { log, caller } = c.var;
  const { report, lastReport, options } = outcome;
  const row = { day: dayOf(Date.now()), model: modelName(report?.model), observed: Boolean(options.observe) };
  async function add(figures: Figures): Promise<void> {
    if (!store || !Object.values(figures).some(Boolean)) return;
    // Stats that cannot be written must not cost the caller a reply.
    const added = store.add(caller, { ...row, ...figures }).catch(() => {
      log.code ??= 'persistence';
    });
    finishAfterReply(c, added);
    await added;
  }

  const first = figuresOf(report, outcome);
  const begun = add(first);
  const last = await lastReport;
  const all = figuresOf(last, outcome);
  if (last) Object.assign(log, logFieldsOf(last, all));
  await Promise.all([begun, add(differenceOf(all, first))]);
}
