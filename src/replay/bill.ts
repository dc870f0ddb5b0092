import { inputBill, type PricedModel, type Usage } from '../models/prices.ts';
import type { Caching } from './caching.ts';

/** The usual price of an output token in input tokens, for a model without a list price. */
const OUTPUT_MULTIPLE = 5;

export interface SentRequest {
  readonly tokens: number;
  /** It does not extend the request before it. */
  readonly cut: boolean;
  /** Its tools differ from those of the request before it, so nothing of that one can be read. */
  readonly changesTools?: boolean;
}

/** The extra request that asks for a summary: the request before the cut, with an instruction after it. */
export interface SummaryRequest {
  readonly instructionTokens: number;
  readonly outputTokens: number;
}

function usageOf(tokens: number, cached: number, { cachesHistory, keptTokens, lifetime }: Caching): Partial<Usage> {
  const cacheable = cachesHistory ? tokens : Math.min(tokens, keptTokens);
  const cacheRead = Math.min(cached, cacheable);
  const written = lifetime === 'long' ? 'longCacheWrite' : 'cacheWrite';
  return { cacheRead, [written]: cacheable - cacheRead, uncached: tokens - cacheable };
}

function summaryBill(model: PricedModel, caching: Caching, history: number, summary: SummaryRequest): number {
  const usage = usageOf(history, history, caching);
  const { input, output } = model.prices ?? {};
  return (
    inputBill(model, { ...usage, uncached: (usage.uncached ?? 0) + summary.instructionTokens }) +
    summary.outputTokens * (input && output ? output / input : OUTPUT_MULTIPLE)
  );
}

/**
 * What each of a series of requests costs, in tokens at the ordinary input price. A request reads the one before it
 * from the cache and writes the rest. After a cut it reads only what `caching` says is kept.
 */
export function billsOf(
  requests: readonly SentRequest[],
  model: PricedModel,
  caching: Caching,
  summary?: SummaryRequest,
): number[] {
  return requests.map(({ tokens, cut, changesTools }, index) => {
    const previous = requests[index - 1]?.tokens ?? 0;
    const cached = changesTools ? 0 : cut ? Math.min(previous, caching.keptTokens) : previous;
    const forSummary = cut && summary && index > 0 ? summaryBill(model, caching, previous, summary) : 0;
    return inputBill(model, usageOf(tokens, cached, caching)) + forSummary;
  });
}
