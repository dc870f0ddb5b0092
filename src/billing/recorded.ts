// Bills a recorded conversation both ways. No provider is there to ask, so its cache is simulated.
import { inputBill, type PricedModel, type Usage } from '../models/prices.ts';
import { nextAlone } from './baseline.ts';
import { type Caching, cacheLifetimeMs } from './caching.ts';

/** The usual price of an output token in input tokens, for a model without a list price. */
const OUTPUT_MULTIPLE = 5;

export interface Terms {
  readonly model: PricedModel;
  readonly caching: Caching;
  readonly clientLimit: number;
  /** The tokens of system text and tools. */
  readonly fixedTokens: number;
  /** The request that asks for our summary at each cut, if there is to be one. */
  readonly summary?: SummaryRequest;
}

/** An extra request that asks for a summary: the last request, with an instruction after it. */
export interface SummaryRequest {
  readonly instructionTokens: number;
  readonly outputTokens: number;
}

export interface RecordedRequest {
  /** With the whole history. */
  readonly wholeTokens: number;
  readonly compactedTokens: number;
  /** Compacted, it does not extend the request before it. */
  readonly cut: boolean;
  /** Compacted, its tools differ from those of the request before it, so nothing of that one can be read. */
  readonly changesTools: boolean;
  /** The time since the request before it. */
  readonly idleMs: number;
}

/** One request both ways. Its bills include any summary before it, and are in tokens at the ordinary input price. */
export interface BilledRequest {
  readonly aloneTokens: number;
  readonly aloneBill: number;
  readonly compactedBill: number;
  /** The client alone compacted its history just before this request. */
  readonly clientCompacts: boolean;
}

function usageOf(tokens: number, cached: number, { cachesHistory, keptTokens, lifetime }: Caching): Partial<Usage> {
  const cacheable = cachesHistory ? tokens : Math.min(tokens, keptTokens);
  const cacheRead = Math.min(cached, cacheable);
  const written = lifetime === 'long' ? 'longCacheWrite' : 'cacheWrite';
  return { cacheRead, [written]: cacheable - cacheRead, uncached: tokens - cacheable };
}

/** A summary is written while the cache still holds the `history` that it is of. */
function summaryBill({ model, caching }: Terms, history: number, summary: SummaryRequest): number {
  const usage = usageOf(history, history, caching);
  const { input, output } = model.prices ?? {};
  return (
    inputBill(model, { ...usage, uncached: (usage.uncached ?? 0) + summary.instructionTokens }) +
    summary.outputTokens * (input && output ? output / input : OUTPUT_MULTIPLE)
  );
}

export function billBothWays(requests: readonly RecordedRequest[], terms: Terms): BilledRequest[] {
  const { model, caching, clientLimit, fixedTokens, summary } = terms;
  const client = { limit: clientLimit, fixedTokens, keptTokens: caching.keptTokens };
  const lifetimeMs = cacheLifetimeMs(model, caching.lifetime);
  let last = { alone: 0, compacted: 0 };

  return requests.map(({ wholeTokens, compactedTokens, cut, changesTools, idleMs }, index) => {
    const bill = (tokens: number, reusable: number): number =>
      inputBill(model, usageOf(tokens, idleMs > lifetimeMs ? 0 : reusable, caching));

    const alone = nextAlone(client, last.alone, wholeTokens - (requests[index - 1]?.wholeTokens ?? 0));
    let aloneBill = bill(alone.tokens, alone.reusable);
    if (alone.summaryTokens) {
      aloneBill += summaryBill(terms, last.alone, { instructionTokens: 0, outputTokens: alone.summaryTokens });
    }

    const reusable = cut ? Math.min(last.compacted, caching.keptTokens) : last.compacted;
    let compactedBill = bill(compactedTokens, changesTools ? 0 : reusable);
    if (cut && summary && index > 0) compactedBill += summaryBill(terms, last.compacted, summary);

    last = { alone: alone.tokens, compacted: compactedTokens };
    return { aloneTokens: alone.tokens, aloneBill, compactedBill, clientCompacts: alone.summaryTokens !== undefined };
  });
}
