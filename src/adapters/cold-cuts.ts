// A cut costs nothing when the provider's cache holds none of the conversation: after a long pause, or on another
// model. The history shows neither, so the adapter remembers when it last sent, and where it made such cuts.
import * as v from 'valibot';
import { certainExpiryMs } from '../billing/cache-expiry.ts';
import { type Caching, cacheLifetimeMs, cachingOf } from '../billing/caching.ts';
import { createCounter, modelOf } from '../counting/counter.ts';
import type { Message } from '../formats/format.ts';
import type { Section } from '../state/record.ts';
import type { CompactedCall } from './compacting.ts';
import { type Call, isCut, type Middleware } from './send.ts';

/** `keptMs` is absent if the cache may last for ever. */
const useSchema = v.object({ model: v.string(), at: v.number(), keptMs: v.optional(v.number()) });
type Use = v.InferOutput<typeof useSchema>;
/** Each entry marks a request, and lists the latest use of each model's cache until then. */
const SENT: Section<Use[]> = { name: 'sent', schema: v.array(useSchema), most: 4 };
/** Each entry marks the request that followed the messages which it is filed under. */
const COLD_CUTS: Section<true> = { name: 'cold-cuts', schema: v.literal(true), most: 256 };

/** No cut pays in a request of fewer tokens than this, or than a quarter of the budget, so nothing is noted of it. */
const LEAST_NOTED = 20_000;
/** Clients put their cache markers at the two ends of a request, within so many messages. */
const MARKED_MESSAGES = 4;

const modelName = ({ transcript, options }: Call): string => modelOf(transcript, options).name ?? '';

/** How the request has the provider cache it, going by the markers on its head and on `messages`. */
function cachingFor(call: Call, messages: readonly Message[]): Pick<Caching, 'lifetime' | 'assumesMarker'> {
  const { transcript, tokenizer, options, settings } = call;
  // Only the markers are wanted, so nothing needs counting.
  const counter = createCounter(tokenizer, transcript, { ...options, counter: () => 0 });
  const found = cachingOf({ ...transcript, messages }, counter);
  if (!found.assumesMarker || !settings.cacheMarkers) return found;
  return { lifetime: settings.cacheMarkers === '1h' ? 'long' : 'short', assumesMarker: false };
}

const endsOf = (messages: readonly Message[]): Message[] =>
  messages.filter((_, at) => at < MARKED_MESSAGES || at >= messages.length - MARKED_MESSAGES);

const expiryMs = (call: Call, messages: readonly Message[]): number =>
  certainExpiryMs(modelOf(call.transcript, call.options), cachingFor(call, messages));

const isLive = ({ at, keptMs = Number.POSITIVE_INFINITY }: Use): boolean => Date.now() - at <= keptMs;

/** The uses of the call's model. A branch that the person has left kept the cache of what it shares alive too. */
function usesOf(call: Call): Use[] {
  const name = modelName(call);
  return call.record
    .readAllBranches(SENT)
    .flat()
    .filter(({ model }) => model === name);
}

const latestUses = ({ record }: Call): Use[] => record.read(SENT).at(-1)?.value ?? [];

/** For how long the cache may hold this request once it has been sent. */
function keptMsFor(call: Call): number {
  const name = modelName(call);
  // Reading an entry renews it for the lifetime that it was written with, which may be longer than this request's.
  const renewed = latestUses(call).find((use) => use.model === name && isLive(use))?.keptMs ?? 0;
  return Math.max(renewed, expiryMs(call, endsOf(call.transcript.messages)));
}

function isCertainlyCold(call: Call): boolean {
  const { messages } = call.transcript;
  const latest = call.record.read(SENT).at(-1);
  if (!latest || messages.at(-1)?.role === 'model') return false;
  // More than one turn of the model's since then means that another instance has sent requests of which we know nothing.
  const since = messages.slice(latest.count);
  if (since.filter(({ role }, at) => role === 'model' && since[at - 1]?.role !== 'model').length > 1) return false;
  const uses = usesOf(call);
  if (uses.some(isLive)) return false;
  const keptMs = expiryMs(call, messages);
  return !uses.some((use) => isLive({ ...use, keptMs }));
}

/** Once a request has asked for the long lifetime, that counts for as long as its entry lives. */
function isCacheBrief(call: Call): boolean {
  const briefMs = certainExpiryMs(modelOf(call.transcript, call.options), { lifetime: 'short', assumesMarker: false });
  return keptMsFor(call) <= briefMs;
}

/** The call with what is known of its cache: where it was cold, this request included. The fold weighs each place. */
export function withColdPoints(call: Call): Call {
  const { record, options } = call;
  if (options.budget !== 'auto') return call;
  const counts = record.read(COLD_CUTS).map(({ count }) => count);
  if (isCertainlyCold(call)) counts.push(record.settled);
  // What follows the model's last turn may not be sent again in full, but its first message will be.
  const coldAt = [...new Set(counts)].map((count) => count + 1);
  return { ...call, additions: { ...call.additions, coldAt, isCacheBrief: isCacheBrief(call) } };
}

/** Notes that a compacted call goes to the provider now. Look-ups and summaries keep the cache alive too. */
export function noteSending(call: Call): void {
  const { record, report, additions, purpose } = call;
  if (!additions?.coldAt || !report?.budget || report.tokensBefore < Math.min(LEAST_NOTED, report.budget / 4)) return;
  const isColdCut = purpose === 'reply' && isCut(call) && additions.coldAt.includes(record.settled + 1);
  if (isColdCut) record.write(COLD_CUTS, record.settled, true);
  const keptMs = keptMsFor(call);
  const use = { model: modelName(call), at: Date.now(), ...(Number.isFinite(keptMs) && { keptMs }) };
  const others = latestUses(call).filter(({ model }) => model !== use.model);
  record.write(SENT, record.settled, [...others, use]);
}

/**
 * The lifetime of the cache entry that a call writes, if the next request would be cut once that has run out. Only
 * Claude's cache ends when it says that it will.
 */
export function coldCutAfterMs(call: CompactedCall): number | undefined {
  const model = modelOf(call.transcript, call.options);
  if (!call.isWorthColdCut || model.family !== 'claude') return undefined;
  const { lifetime, assumesMarker } = cachingFor(call, endsOf(call.transcript.messages));
  return assumesMarker ? undefined : cacheLifetimeMs(model, lifetime);
}

/** Goes before compaction. */
export const cutWhenCold: Middleware = (call, next) => next(withColdPoints(call));

/** Goes last, so that it sees every request. */
export const noteCacheUse: Middleware = (call, next) => {
  noteSending(call);
  return next(call);
};
