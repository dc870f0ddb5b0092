// When a provider has certainly dropped an entry from its prompt cache. That is later than when it may have.
import type { Model } from '../models/model.ts';
import { type Caching, cacheLifetimeMs } from './caching.ts';

/** Anthropic deletes an entry promptly after its lifetime, though not at once. */
const MARGIN_MS = 30_000;
/** OpenAI's and Google's lifetimes are minimums, and they keep nothing for longer than this. */
const DAY_MS = 24 * 3_600_000;

/** How long after its last use an entry is certainly gone. Other providers name no limit. */
export function certainExpiryMs(model: Model, caching: Pick<Caching, 'lifetime' | 'assumesMarker'>): number {
  if (model.family === 'other') return Number.POSITIVE_INFINITY;
  if (model.family !== 'claude') return DAY_MS + MARGIN_MS;
  // A gateway may add markers of either lifetime to a request that has none.
  return cacheLifetimeMs(model, caching.assumesMarker ? 'long' : caching.lifetime) + MARGIN_MS;
}
