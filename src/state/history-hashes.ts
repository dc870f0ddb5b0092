// Requests carry no conversation id, so a conversation is known by who asks and by what has been said in it.
import { CACHE_MARKERS } from '../formats/cache-markers.ts';
import type { Json, Message, Transcript } from '../formats/format.ts';
import { jsonAt } from '../formats/shape.ts';
import { isSliceable, type Sliceable, undecodedAt } from '../json/undecoded.ts';
import { hash } from '../kernels/index.ts';
import type { Entry } from './entries.ts';

export interface Asker {
  /** The caller and the provider: an address and a hash of the key, for instance. */
  readonly scope: string;
  readonly endUser?: string;
}

export interface HistoryHashes {
  /** A hash of who asks. */
  readonly owner: string;
  /** For each number of messages from the start, a hash of what they say, system text aside. */
  readonly said: readonly string[];
  /** For each number of messages, a hash of the system text so far. It is empty where an end user is named. */
  readonly instructed: readonly string[];
  /** Hashes of the tools, made when first needed. There are none where an end user is named. */
  tools?(): Entry['tools'];
}

/** A file is hashed a piece at a time, so that it is never decoded or copied whole. */
const PIECE_LENGTH = 2 ** 18;
/** A time of day, with the date if that stands just before it. A date on its own may be someone's birthday. */
const CLOCK =
  /(?<![\w:])(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:T|,? ))?\d\d?(?::\d\d){1,2}(?:\.\d+)?(?![\d:])(?:\s?[AP]M\b)?/gi;

export const shortHash = (text: string | Uint8Array): string => hash(text).toString(36);

function piecesOf(data: Sliceable | Uint8Array): string[] {
  const starts = Array.from({ length: Math.ceil(data.length / PIECE_LENGTH) }, (_, at) => at * PIECE_LENGTH);
  return starts.map((start) => shortHash(data.slice(start, start + PIECE_LENGTH)));
}

/** Hashes of all texts, links and files inside a value. Cache markers move from request to request, and are left out. */
function contentsOf(value: unknown): string[] {
  if (isSliceable(value) || value instanceof Uint8Array) return piecesOf(value);
  if (value instanceof ArrayBuffer) return piecesOf(new Uint8Array(value));
  if (value instanceof URL) return piecesOf(value.href);
  if (typeof value !== 'object' || !value) return [];
  const keys = Object.keys(value).filter((key) => !CACHE_MARKERS.includes(key));
  return keys.flatMap((key) => contentsOf(undecodedAt(value as Json, key)));
}

/** What a message says, or nothing if it holds only thinking, which clients drop from older turns. */
function hashMessage({ role, parts, raw }: Message): string {
  const said = parts.filter(({ kind }) => kind !== 'thinking');
  const texts = said.map(({ text }) => shortHash(role === 'system' ? text.replace(CLOCK, '') : text));
  // Two people may send the same words with different attachments.
  const files = said.some(({ media }) => media?.length) ? contentsOf(raw) : [];
  return said.length ? `${role} ${texts} ${files}` : '';
}

/** The item cache gives the same objects for the messages that a request repeats, so each is hashed once. */
const links = new WeakMap<Message, { readonly before: string; readonly digest: string; readonly after: string }>();

export const digestOf = (message: Message): string => links.get(message)?.digest ?? hashMessage(message);

/** The hash of a history that has the hash `before` and then `message`. */
function chained(before: string, message: Message): string {
  const known = links.get(message);
  if (known?.before === before) return known.after;
  const digest = digestOf(message);
  const after = digest ? shortHash(`${before} ${digest}`) : before;
  links.set(message, { before, digest, after });
  return after;
}

/** A record lives until the reply has ended, so this takes the tools alone and keeps no message in memory. */
function toolsHasher(names: readonly string[], tools: unknown): () => Entry['tools'] {
  let hashes: Entry['tools'];
  return () =>
    (hashes ??= { names: shortHash(String(names)), definitions: shortHash(jsonAt(tools, 'tools').replace(CLOCK, '')) });
}

/**
 * Where the request names no end user, only the system text can tell two people apart who go on from one history, so it
 * counts, but for any clock in it. Where one is named, the system text may change freely.
 */
export function hashHistory({ scope, endUser }: Asker, transcript: Transcript): HistoryHashes {
  const { system, messages } = transcript;
  const owner = shortHash(JSON.stringify([scope, endUser]));
  const said = [''];
  const instructed = [endUser ? '' : shortHash(system.join('\n').replace(CLOCK, ''))];
  for (const [at, message] of messages.entries()) {
    const isSystem = message.role === 'system';
    said.push(isSystem ? said[at] : chained(said[at], message));
    instructed.push(isSystem && !endUser ? chained(instructed[at], message) : instructed[at]);
  }
  const tools = endUser ? undefined : toolsHasher([...transcript.toolDescriptions().keys()], transcript.tools);
  return { owner, said, instructed, tools };
}
