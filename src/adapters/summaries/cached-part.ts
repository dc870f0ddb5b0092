// A summary is asked for at the end of a request that the provider has cached, so that reading it costs little.

import type { Json } from '../../formats/format.ts';
import { readTranscript } from '../../formats/read.ts';
import type { CompactedCall } from '../compacting.ts';
import { isCut } from '../send.ts';

export interface CachedPart {
  /** The call, with `body` and `report.sources` ending where the part does. */
  readonly call: CompactedCall;
  /** How many of the caller's messages it stands for. */
  readonly end: number;
}

/** Whether the request began a new entry in the cache, which is then found only by one that repeats all of it. */
function rewroteCache(call: CompactedCall): boolean {
  if (isCut(call)) return true;
  const usage = call.tally.requests.findLast(({ purpose }) => purpose === 'reply')?.usage;
  return usage !== undefined && usage.cacheWrite + usage.longCacheWrite > usage.cacheRead;
}

/**
 * The part of an answered request to summarise. The request before it is best: hosts put passing reminders and side
 * questions after the model's last turn, and no later request could use a summary of those. After a cache miss, only
 * this request as a whole is sure to be cached.
 */
export function cachedPartOf(call: CompactedCall): CachedPart {
  const { transcript, record, report, options } = call;
  const end = transcript.messages.slice(0, record.settled).findLastIndex(({ role }) => role !== 'model') + 1;
  const length = report.sources.findIndex((source) => source >= end);
  if (length < 1 || rewroteCache(call)) return { call, end: transcript.messages.length };

  const { messages, format, withMessages } = readTranscript(call.body, options.format);
  const kept = messages.slice(0, length).map(({ raw }) => raw);
  // A cache marker that has moved on since is put back.
  const last = messages
    .slice(length)
    .reduce((to, { raw }) => format.carryCacheMarker?.(raw, to) ?? to, kept[length - 1]);
  const body = withMessages(kept.with(-1, last)) as Json;
  return { call: { ...call, body, report: { ...report, sources: report.sources.slice(0, length) } }, end };
}
