// How a conversation uses its provider's prompt cache, as far as its last request shows.
import { countFixedPart } from '../counting/count-request.ts';
import type { Counter } from '../counting/counter.ts';
import { CACHE_MARKERS } from '../formats/cache-markers.ts';
import type { Json, Transcript } from '../formats/format.ts';
import { isObject } from '../formats/shape.ts';
import { isSliceable, undecodedAt } from '../json/undecoded.ts';
import type { Model } from '../models/model.ts';

/** `long` is Anthropic's hour or OpenAI's twelve hours, which cost more to write. */
export type CacheLifetime = 'short' | 'long';

export interface Caching {
  readonly lifetime: CacheLifetime;
  /** The tokens at the start of a request that the cache still holds after a cut. */
  readonly keptTokens: number;
  /** False if the request marks its system text or tools, and leaves its history unmarked. */
  readonly cachesHistory: boolean;
  /** The model caches only what is marked and the request has no marker, so one on its last message is assumed. */
  readonly assumesMarker: boolean;
}

/** As deep as a format puts a marker: in a block of a result, or in a part's options for one provider. */
const MARKER_DEPTH = 6;

function markersIn(value: unknown, depth = MARKER_DEPTH): unknown[] {
  if (depth === 0 || typeof value !== 'object' || !value || ArrayBuffer.isView(value) || isSliceable(value)) return [];
  // A tool's schema or arguments may have a field of a marker's name.
  const keys = Object.keys(value).filter((key) => key !== 'properties' && key !== 'input');
  return keys.flatMap((key) => {
    const inner = undecodedAt(value as Json, key);
    return CACHE_MARKERS.includes(key) ? inner || [] : markersIn(inner, depth - 1);
  });
}

const isLongLived = (marker: unknown): boolean => isObject(marker) && /^\d+h$/.test(`${marker.ttl}`);

export function cachingOf(transcript: Transcript, counter: Counter): Caching {
  const { family, cache } = counter.model;
  const body = transcript.withMessages([]) as Json;
  const raws = transcript.messages.map(({ raw }) => raw);
  const start = Math.max(
    0,
    transcript.messages.findIndex(({ role }) => role !== 'system'),
  );
  const onTools = markersIn([body.tools, body.toolConfig]);
  const onSystem = markersIn([body.system, ...raws.slice(0, start)]);
  // A marker on the request itself moves with the last message.
  const onRequest = markersIn({ cache_control: body.cache_control, options: body.providerOptions });
  const onHistory = [...markersIn(raws.slice(start)), ...onRequest];
  const hasMarkers = onTools.length + onSystem.length + onHistory.length > 0;

  // A provider that charges for writes keeps a prefix only where a request ended or had a marker. Others keep any.
  const keepsAnyPrefix = family !== 'claude' && cache.write <= 1;
  const toolsAlone = { ...transcript, system: [], messages: [] };
  const kept = onSystem.length || keepsAnyPrefix ? transcript : onTools.length ? toolsAlone : undefined;
  const deciding = onHistory.length ? onHistory : [...onSystem, ...onTools];
  return {
    lifetime: [...deciding, body.prompt_cache_options].some(isLongLived) ? 'long' : 'short',
    keptTokens: kept ? countFixedPart(kept, counter) : 0,
    cachesHistory: family !== 'claude' || !hasMarkers || onHistory.length > 0,
    assumesMarker: family === 'claude' && !hasMarkers,
  };
}

const MINUTE_MS = 60_000;

/** How long an unused entry stays in the cache. Only Anthropic and OpenAI say, so for the others it is taken to be a day. */
export function cacheLifetimeMs({ family }: Model, lifetime: CacheLifetime): number {
  if (family === 'claude') return (lifetime === 'long' ? 60 : 5) * MINUTE_MS;
  if (family === 'openai') return (lifetime === 'long' ? 12 * 60 : 30) * MINUTE_MS;
  return 24 * 60 * MINUTE_MS;
}
