// What a request would have been billed the other way: uncompacted if it was compacted, and compacted if it was only
// observed. The provider's own usage is the base, and our two counts only say by how much to scale it. Where the cache's
// behaviour cannot be known, the guess is the one that shows the smaller saving.
import type { AdapterReport } from '../../adapters/reporting.ts';
import type { Model } from '../../models/model.ts';
import { inputTokensOf, type Usage } from '../../models/prices.ts';

type Counts = Pick<AdapterReport, 'tokensBefore' | 'tokensAfter' | 'cut'>;
type Input = Partial<Omit<Usage, 'output'>>;

/** `tokens` of input, of which the same shares are read, written and uncached as in `input`. */
function scaled(input: Input, tokens: number): Input {
  const factor = tokens / (inputTokensOf(input) || 1);
  const { uncached = 0, cacheRead = 0, cacheWrite = 0, longCacheWrite = 0 } = input;
  return {
    uncached: uncached * factor,
    cacheRead: cacheRead * factor,
    cacheWrite: cacheWrite * factor,
    longCacheWrite: longCacheWrite * factor,
  };
}

export function inputWithoutCompaction(usage: Usage, { tokensBefore, tokensAfter, cut }: Counts, model: Model): Input {
  const sent = inputTokensOf(usage);
  const whole = tokensAfter > 0 ? (sent * tokensBefore) / tokensAfter : sent;
  // A history that has outgrown the window would have been summarised by the client, and would then grow again. On
  // average it is taken to be halfway between what we sent and the window.
  const window = Math.max(model.maxInput, sent);
  const tokens = whole <= window ? whole : (sent + window) / 2;
  // Our cut missed the cache, which the whole history would have hit, unless the client does not ask for caching.
  const asksForNoCache = model.cache.write > 1 && usage.uncached === sent;
  if (cut && !asksForNoCache) return { cacheRead: tokens };
  // What we left out is old, so it would have been in the cache if anything was.
  if (usage.cacheRead > 0 && tokens >= sent) return { ...usage, cacheRead: usage.cacheRead + tokens - sent };
  return scaled(usage, tokens);
}

export function inputWithCompaction(usage: Usage, { tokensBefore, tokensAfter, cut }: Counts): Input {
  const sent = inputTokensOf(usage);
  const tokens = tokensBefore > 0 ? (sent * tokensAfter) / tokensBefore : sent;
  const missed = { ...usage, cacheRead: 0 };
  const missedTokens = inputTokensOf(missed);
  if (!cut && usage.cacheRead > 0 && tokens >= missedTokens) return { ...usage, cacheRead: tokens - missedTokens };
  if (!cut && usage.cacheRead === 0) return scaled(usage, tokens);
  return missedTokens > 0 ? scaled(missed, tokens) : { uncached: tokens };
}
