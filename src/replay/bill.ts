/** What a token costs when read from the cache and when written to it, as multiples of ordinary input. */
export interface CachePrices {
  readonly read: number;
  readonly write: number;
}

/** What Anthropic charges for its five-minute cache on most models. */
export const DEFAULT_PRICES: CachePrices = { read: 0.1, write: 1.25 };

export interface SentRequest {
  readonly tokens: number;
  /** It does not extend the request before it. */
  readonly cut: boolean;
}

/**
 * The running cost of a series of requests, in uncached input tokens. Each reads the one before it from the cache and
 * writes the rest. A cut reads only `head`, the system text and tools, though a provider may well hold more.
 */
export function runningBill(requests: readonly SentRequest[], head: number, prices: CachePrices): number[] {
  let total = 0;
  return requests.map(({ tokens, cut }, index) => {
    const cached = index === 0 ? 0 : Math.min(tokens, cut ? head : requests[index - 1].tokens);
    total += cached * prices.read + (tokens - cached) * prices.write;
    return total;
  });
}
