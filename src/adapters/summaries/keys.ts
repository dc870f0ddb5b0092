// Requests carry no conversation id, so a cut is known by who asks and by the history that led up to it.
import { sha256 } from 'hono/utils/crypto';
import { CACHE_MARKERS } from '../../formats/cache-markers.ts';
import type { Json, Message } from '../../formats/format.ts';
import { providerFields } from '../../formats/guards.ts';
import { readTranscript } from '../../formats/read.ts';
import { fieldsOf } from '../../formats/shape.ts';
import { isSliceable, type Sliceable, undecodedAt } from '../../json/undecoded.ts';
import { hash } from '../../kernels/index.ts';
import type { Call } from '../send.ts';

export interface Cut {
  /** How many messages the request before the cut had. The summary stands for those. */
  readonly end: number;
  /** The keys under which its summary may be found, the surest first. */
  readonly lookUnder: readonly string[];
  /** The keys under which a summary that is written now is filed. */
  readonly fileUnder: readonly string[];
}

/** A file is hashed a piece at a time, so that it is never decoded or copied whole. */
const PIECE_LENGTH = 2 ** 18;

function piecesOf(data: Sliceable | Uint8Array): string[] {
  const starts = Array.from({ length: Math.ceil(data.length / PIECE_LENGTH) }, (_, at) => at * PIECE_LENGTH);
  return starts.map((start) => String(hash(data.slice(start, start + PIECE_LENGTH))));
}

/** Hashes of all texts, links and files inside a value. */
function contentsOf(value: unknown): string[] {
  if (isSliceable(value) || value instanceof Uint8Array) return piecesOf(value);
  if (value instanceof ArrayBuffer) return piecesOf(new Uint8Array(value));
  if (value instanceof URL) return piecesOf(value.href);
  if (typeof value !== 'object' || !value) return [];
  const keys = Object.keys(value).filter((key) => !CACHE_MARKERS.includes(key));
  return keys.flatMap((key) => contentsOf(undecodedAt(value as Json, key)));
}

/** What the model reads of some messages. Cache markers move from request to request, and are not part of it. */
const digestOf = (messages: readonly Message[]): string[] =>
  messages.flatMap(({ parts, raw }) => [
    ...parts.map(({ kind, id, text }) => `${kind} ${id} ${hash(text)}`),
    // Two people may send the same words with different attachments.
    ...(parts.some(({ media }) => media?.length) ? contentsOf(raw) : []),
  ]);

/** The person behind a request, under the providers' names for them and under the AI SDK's. */
function endUserOf(request: Json): unknown[] {
  const { user, safetyIdentifier, metadata } = providerFields(request);
  return [
    request.user ?? user,
    request.safety_identifier ?? safetyIdentifier,
    fieldsOf(request.metadata).user_id ?? fieldsOf(metadata).userId,
  ];
}

/** What tells the cut at `count` messages from any other: with the system text, and without it. */
function identify({ request, options, scope }: Call, count: number, reserve: number) {
  const { messages, system } = readTranscript(request, options.format);
  // Hosts put passing reminders on the last message, so only what precedes it is sure to be sent the same again.
  const seen = messages.slice(0, messages.slice(0, count).findLastIndex(({ role }) => role === 'model') + 1);
  const history = [scope, endUserOf(request), reserve, count, digestOf(seen.filter(({ role }) => role !== 'system'))];
  const instructions = [system, digestOf(seen.filter(({ role }) => role === 'system'))];
  return {
    end: seen.findLastIndex(({ role }) => role !== 'model') + 1,
    isNew: count === messages.length,
    names: [JSON.stringify([history, instructions]), JSON.stringify(history)],
  };
}

/**
 * A summary may repeat what the system text said, so users who begin from one shared history must not share it. Yet
 * some hosts change their system text with every request. So the key without the system text is filed only by the
 * request that made the cut, and read only by requests that go on from there.
 */
export async function cutAt(call: Call, count: number, reserve: number): Promise<Cut> {
  const { end, isNew, names } = identify(call, count, reserve);
  const keys = (await Promise.all(names.map((name) => sha256(name)))) as string[];
  const exact = keys.slice(0, 1);
  return { end, lookUnder: isNew ? exact : keys, fileUnder: isNew ? keys : exact };
}
