// Turns a proxied request into figures, for the caller's stats and for the log.
import type { Context } from 'hono';
import type { AdapterReport } from '../../adapters/reporting.ts';
import { dollarsFor, inputTokensOf, type PricedModel, pricedModel, type Usage } from '../../models/prices.ts';
import type { AppEnv } from '../env.ts';
import type { ProxyOptions } from '../proxy-options.ts';
import { inputWithCompaction, inputWithoutCompaction } from './estimate.ts';
import { dayOf, type Figures, type StatsStore, sumOf } from './figures.ts';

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
  /** The report once the reply is over. A request that was skipped has none. */
  readonly report: AdapterReport | undefined;
  /** The provider took the request. One that it refused will come again, and its cut is counted then. */
  readonly ok: boolean;
  readonly options: ProxyOptions;
}

export function figuresOf({ report, ok, options }: Outcome): Figures {
  if (!report) return sumOf([{ requests: 1, skipped: 1, withoutUsage: 1 }]);
  const { cut, recalls, summaries, recovered, model, format } = report;
  return sumOf([
    { requests: 1, cuts: Number(cut && ok), recalls, summaries, recoveries: Number(Boolean(recovered) && ok) },
    billOf(report, pricedModel(model, format, options.modelInfo)),
  ]);
}

/** Never rejects: stats that cannot be written must not cost the caller a reply. */
export async function record(c: Context<AppEnv>, store: StatsStore | undefined, outcome: Outcome): Promise<void> {
  const { log, caller } = c.var;
  const { report } = outcome;
  const figures = figuresOf(outcome);
  const model = modelName(report?.model);
  if (report) {
    const { tokensBefore, tokensAfter, fits, cut, recovered, observed, usage } = report;
    const { recalls, summaries, inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens } = figures;
    Object.assign(log, { model, tokensBefore, tokensAfter, fits, cut, recovered, observed });
    Object.assign(log, { recalls: recalls || undefined, summaries: summaries || undefined });
    if (usage) Object.assign(log, { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens });
  }
  const row = { day: dayOf(Date.now()), model, observed: Boolean(outcome.options.observe), ...figures };
  await store?.add(caller, row).catch(() => {
    log.code ??= 'persistence';
  });
}
