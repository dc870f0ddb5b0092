// What a request that a provider has billed would have cost the other way: from the client alone if it was compacted,
// and compacted if it was only observed. The provider's usage is the measure. Our own counts only say how much differs.
import type { Model } from '../models/model.ts';
import { inputTokensOf, type Usage } from '../models/prices.ts';
import { addUsage } from '../models/usage.ts';
import { type Client, clientLimitOf, joinedAlone, nextAlone } from './baseline.ts';
import { certainExpiryMs } from './cache-expiry.ts';
import { type CacheLifetime, cacheLifetimeMs } from './caching.ts';

/** Our counts are good to about a fifth, so usage of more than this multiple holds something that we do not see. */
const MOST_OVER_COUNT = 1.5;

/** What changes little in the course of a conversation. Sizes are by our own count. */
export interface Setup {
  /** The system text and tools. */
  readonly fixedTokens: number;
  /** As much of those as the cache still holds after a cut. */
  readonly keptTokens: number;
  readonly lifetime: CacheLifetime;
  /** The model caches only what is marked, and the client's request has no marker. */
  readonly assumesMarker: boolean;
  /** About how many of the provider's tokens one of ours is. */
  readonly usualScale: number;
  /** The cache markers are ours, so the client alone would have cached nothing. */
  readonly hasOurMarkers: boolean;
}

/** One request, as Contextfold saw it. */
export interface Seen {
  /** When it was sent, in milliseconds. */
  readonly at: number;
  readonly tokensBefore: number;
  readonly tokensAfter: number;
  /** The message count at the latest cut, or 0. */
  readonly lastCut: number;
  /** That cut is at this very request. */
  readonly cut: boolean;
}

/** What the estimate for a conversation's next request needs of this one. */
export interface Standing extends Omit<Seen, 'cut'> {
  readonly model: string;
  /** The input that the provider billed. Like the next two, it is in the provider's tokens. */
  readonly sent: number;
  readonly largestSent: number;
  /** The input the other way. */
  readonly other: number;
  /** The provider has been seen to cache this conversation's history. */
  readonly cachesHistory: boolean;
}

export interface LiveRequest {
  readonly model: Model;
  readonly setup: Setup;
  readonly seen: Seen;
  readonly usage: Usage;
  readonly observed: boolean;
  /** Compacted, it would gain the recall tool at its first cut. */
  readonly gainsTool: boolean;
  readonly clientLimit: number | undefined;
  /** Absent for a conversation that is new, or that has been forgotten. */
  readonly last: Standing | undefined;
}

export interface Estimate {
  /** The requests of the other way: this one, without its output, after any in which the client asks for a summary. */
  readonly usages: readonly Usage[];
  readonly standing: Standing;
}

/** What the provider's usage shows of a request. Sizes are in the provider's tokens. */
interface Measured {
  readonly sent: number;
  /** The provider's tokens for each of ours. */
  readonly scale: number;
  readonly fixedTokens: number;
  readonly keptTokens: number;
  /** The cache held most of the history of the request before. */
  readonly isHit: boolean;
  /** Compacted, it does not extend the request before. */
  readonly isCut: boolean;
}

/** Which of our two counts is of the request that was really sent. */
const countedOf = (observed: boolean): 'tokensBefore' | 'tokensAfter' => (observed ? 'tokensBefore' : 'tokensAfter');

function measure({ setup, seen, usage, observed, last }: LiveRequest): Measured {
  const count = countedOf(observed);
  const sent = inputTokensOf(usage);
  const scale = sent / Math.max(1, seen[count]);
  const fixedTokens = Math.min(sent, setup.fixedTokens * scale);
  const sentBefore = Math.min(sent, (last ?? seen)[count] * scale);
  return {
    sent,
    scale,
    fixedTokens,
    keptTokens: Math.min(fixedTokens, setup.keptTokens * scale),
    isHit: usage.cacheRead > (fixedTokens + sentBefore) / 2,
    // A request that is sent again is no new cut, and one whose cuts have moved is.
    isCut: last ? last.lastCut !== seen.lastCut : seen.cut,
  };
}

/** A request of `tokens` that reads `cached` of them, and pays for the rest as `usage` paid for what it did not read. */
function usageLike(usage: Usage, tokens: number, cached: number): Usage {
  const cacheRead = Math.max(0, Math.min(cached, tokens));
  const missed = inputTokensOf(usage) - usage.cacheRead;
  const [cacheWrite, longCacheWrite] = [usage.cacheWrite, usage.longCacheWrite].map(
    (written) => written && ((tokens - cacheRead) * written) / missed,
  );
  const uncached = tokens - cacheRead - cacheWrite - longCacheWrite;
  return { uncached, cacheRead, cacheWrite, longCacheWrite, output: 0 };
}

function ifCompacted({ seen, usage, gainsTool, last }: LiveRequest, measured: Measured): Usage {
  const { sent, scale, keptTokens, fixedTokens, isHit, isCut } = measured;
  const tokens = seen.tokensAfter * scale;
  const changesTools = gainsTool && !last?.lastCut;
  if (isCut) return usageLike(usage, tokens, changesTools ? 0 : Math.min(usage.cacheRead, keptTokens));
  return usageLike(usage, tokens, isHit ? tokens - (sent - usage.cacheRead) : Math.min(usage.cacheRead, fixedTokens));
}

/** Whether the cache would still have held the last request of the client alone. */
function isWarmAlone({ model, setup, seen, usage, last }: LiveRequest, { isHit, isCut }: Measured): boolean {
  if (!last) return isHit;
  const idleMs = seen.at - last.at;
  const lifetime = usage.longCacheWrite > 0 ? 'long' : setup.lifetime;
  // A hit can be our own doing, since the request for a summary keeps an entry alive.
  if (!isCut) return isHit && idleMs <= certainExpiryMs(model, { ...setup, lifetime });
  // Our cut misses the cache either way, so only the clock can tell.
  return last.cachesHistory && last.model === `${model.name}` && idleMs <= cacheLifetimeMs(model, lifetime);
}

/** By how much the conversation has grown. Between cuts the provider has measured all of that but our edits. */
function growthSince(last: Standing, seen: Seen, { sent, scale, isCut }: Measured): number {
  const counted = seen.tokensBefore - last.tokensBefore;
  if (isCut) return counted * scale;
  return sent - last.sent + (counted - (seen.tokensAfter - last.tokensAfter)) * scale;
}

function ifAlone(request: LiveRequest, measured: Measured, client: Client): Usage[] {
  const { setup, seen, usage, last } = request;
  const { sent, scale, fixedTokens, isHit, isCut } = measured;
  const joined = joinedAlone(client, seen.tokensBefore * scale);
  const { tokens, reusable, summaryTokens } = last
    ? nextAlone(client, last.other, growthSince(last, seen, measured))
    : { tokens: joined, reusable: joined, summaryTokens: undefined };
  const billed = (size: number, cached: number): Usage =>
    setup.hasOurMarkers
      ? usageLike({ ...usage, cacheWrite: 0, longCacheWrite: 0 }, size, 0)
      : usageLike(usage, size, cached);

  // What a request that is no cut did not read, the client alone would not have read either.
  const ifWarm = isCut ? reusable : Math.min(reusable, tokens - (sent - usage.cacheRead));
  const ifCold = isHit ? fixedTokens : usage.cacheRead;
  const main = billed(tokens, isWarmAlone(request, measured) ? ifWarm : ifCold);
  if (!last || !summaryTokens) return [main];
  return [{ ...billed(last.other, last.cachesHistory ? last.other : 0), output: summaryTokens }, main];
}

function estimateOnePass(request: LiveRequest): Estimate {
  const { model, setup, seen, usage, observed, clientLimit, last } = request;
  const measured = measure(request);
  const { sent, fixedTokens, keptTokens, isHit } = measured;
  const largestSent = Math.max(sent, last?.largestSent ?? 0);
  const client = { limit: clientLimitOf(model, largestSent, clientLimit), fixedTokens, keptTokens };

  let usages: Usage[];
  if (seen.tokensBefore === seen.tokensAfter && !setup.hasOurMarkers) usages = [usage];
  else usages = observed ? [ifCompacted(request, measured)] : ifAlone(request, measured, client);

  const { cut: _, ...counts } = seen;
  const writesHistory = sent - usage.uncached > (fixedTokens + sent) / 2;
  return {
    usages,
    standing: {
      ...counts,
      model: `${model.name}`,
      sent,
      largestSent,
      other: inputTokensOf(usages[usages.length - 1]),
      cachesHistory: isHit || writesHistory || Boolean(last?.cachesHistory),
    },
  };
}

/**
 * A provider can bill far more than we count: a history that it holds itself, or a new reading of the request after each
 * of its own tools. That part is no measure of our counts, and is taken to cost the same both ways.
 */
export function estimateOtherWay(request: LiveRequest): Estimate {
  const { seen, usage, observed, last, setup } = request;
  const count = countedOf(observed);
  const billed = inputTokensOf(usage);
  const expected = seen[count] * (last ? last.sent / last[count] : setup.usualScale);
  const share = billed > MOST_OVER_COUNT * expected ? expected / billed : 1;
  const part = (of: number): Usage => usageLike(usage, billed * of, usage.cacheRead * of);
  const { usages, standing } = estimateOnePass({ ...request, usage: part(share) });
  return { usages: usages.with(-1, addUsage(usages[usages.length - 1], part(1 - share))), standing };
}
