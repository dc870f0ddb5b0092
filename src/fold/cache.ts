// The fold's state after a request, kept so that the next request of that conversation only has to walk its new
// messages. A state is reused only if its settings and every part of its history are equal, so it cannot change output.
import type { Message, Part } from '../formats/format.ts';
import { senderOf } from '../formats/sender.ts';
import type { Text } from '../history/text.ts';
import { bytesPerCache, resizeCaches } from '../json/cache-size.ts';
import { clearItemCache } from '../json/item-cache.ts';
import { NO_PART } from './arrive.ts';
import type { Job } from './job.ts';
import type { Schedule } from './schedule.ts';
import type { FoldState } from './state.ts';

/** Measured: what a state holds for each character of text, and for each part besides. */
const CHARACTER_BYTES = 3;
const PART_BYTES = 2000;
/** Every request looks through all entries, so even the smallest is reckoned at this. */
const LEAST_BYTES = 100_000;

interface Seen {
  readonly role: Message['role'];
  readonly parts: readonly Part[];
  /** All else about the message that steers the fold. */
  readonly traits: string;
}

/** How far the fold of a conversation has come. */
export interface Progress {
  readonly state: FoldState;
  readonly schedule: Schedule;
}

interface Entry extends Progress {
  readonly tokenizer: unknown;
  readonly key: string;
  readonly history: readonly Seen[];
  readonly texts: readonly Text[][];
  /** Which of its requests had a cut asked for, or a cold cache. */
  readonly events: string;
  readonly bytes: number;
  /** What the request said of the tools that had been called. */
  readonly descriptions: string;
}

/** Oldest first. */
const entries: Entry[] = [];
let heldBytes = 0;

export const cachedBytes = (): number => heldBytes;

function drop(at: number): void {
  heldBytes -= entries.splice(at, 1)[0].bytes;
}

/** Entries leave at random. By age, conversations that take turns would each be dropped just before their turn came. */
function shrinkTo(bytes: number): void {
  while (entries.length && heldBytes > bytes) drop(Math.floor(Math.random() * entries.length));
}

function dropOversized(): void {
  if (heldBytes > bytesPerCache()) drop(entries.length - 1);
}

/** Empties this cache and that of parsed messages. */
export function clearCache(): void {
  shrinkTo(0);
  clearItemCache();
}

/** Sets about how many bytes the process keeps between requests, and drops what it has. With 0 it keeps nothing. */
export function setCacheSize(bytes: number): void {
  resizeCaches(bytes);
  clearCache();
}

/** A caller's own counter may answer differently next time, so what it counted is never kept. */
function keyOf({ context, options, transcript, headTokens, units, places }: Job): string | undefined {
  if (typeof options.counter === 'function') return undefined;
  const { counter: _, kernels, ...settings } = context;
  const model = options.model ?? transcript.model;
  return JSON.stringify([
    settings,
    kernels.name,
    options.counter,
    options.modelInfo,
    model,
    transcript.format.name,
    headTokens,
    units[0]?.start,
    places,
  ]);
}

function traitsOf({ pinned }: Job, message: Message): string {
  const { parts, settings, expires, raw } = message;
  const sender = senderOf(message);
  const pins = pinned.size ? parts.flatMap((part, i) => (pinned.has(part) ? i : [])).join() : '';
  return pins || settings || expires || sender
    ? `${pins} ${settings} ${expires} ${raw.role} ${sender}`
    : String(raw.role);
}

const descriptionsOf = ({ context }: Job, { callCounts }: FoldState): string =>
  [...callCounts.keys()].map(context.describe).join('\n');

function eventsOf({ cutAt, coldAt }: Job, messages: number): string {
  const upTo = (counts: readonly number[]): number[] => counts.filter((count) => count <= messages);
  return JSON.stringify([upTo(cutAt), upTo(coldAt)]);
}

function isSamePart(a: Part, b: Part): boolean {
  return (
    a.kind === b.kind &&
    a.text === b.text &&
    a.id === b.id &&
    a.tool === b.tool &&
    typeof a.input === typeof b.input &&
    a.failed === b.failed &&
    a.running === b.running &&
    a.fixed === b.fixed &&
    a.signed === b.signed &&
    a.stored === b.stored &&
    a.anchors === b.anchors &&
    a.relayed === b.relayed &&
    a.hiddenTokens === b.hiddenTokens &&
    (a.media === b.media || JSON.stringify(a.media) === JSON.stringify(b.media))
  );
}

function leadsTo({ history, state, descriptions, events }: Entry, job: Job): boolean {
  const { messages } = job.transcript;
  // The state is that of a request point, and it is one in this history only if the model spoke next.
  if (messages.length !== history.length && messages[history.length]?.role !== 'model') return false;
  // Conversations differ most at their ends.
  const differs = history.findLast(({ role, parts, traits }, index) => {
    const message = messages[index];
    const isSame = role === message.role && parts.length === message.parts.length && traits === traitsOf(job, message);
    return !isSame || parts.some((part, i) => !isSamePart(part, message.parts[i]));
  });
  return !differs && descriptions === descriptionsOf(job, state) && events === eventsOf(job, history.length);
}

/** The progress that an earlier request of this conversation made. It leaves the cache. */
export function resume(job: Job): Progress | undefined {
  const key = keyOf(job);
  const at = entries.findLastIndex(
    (each) => each.key === key && each.tokenizer === job.tokenizer && leadsTo(each, job),
  );
  const entry = entries[at];
  if (entry) drop(at);
  dropOversized();
  if (!entry) return undefined;
  // The caller may since have changed the objects that the old parts point into.
  for (const block of entry.state.blocks)
    block.part = job.transcript.messages[block.message].parts[block.index] ?? NO_PART;
  Object.assign(job.texts, entry.texts);
  return entry;
}

/** A conversation that is larger than the whole cache is kept too, until another one comes. */
export function remember(job: Job, { state, schedule }: Progress): void {
  const { messages } = job.transcript;
  const key = keyOf(job);
  if (key === undefined || !bytesPerCache() || !messages.length || messages.at(-1)?.role === 'model') return;
  let bytes = LEAST_BYTES;
  const history = messages.map((message) => {
    for (const { text, media } of message.parts)
      bytes += CHARACTER_BYTES * (text.length + (media?.[0].text?.length ?? 0)) + PART_BYTES;
    return { role: message.role, parts: message.parts, traits: traitsOf(job, message) };
  });
  dropOversized();
  // One that is too large takes nobody's place, since it is the first to go.
  if (bytes <= bytesPerCache()) shrinkTo(bytesPerCache() - bytes);
  heldBytes += bytes;
  entries.push({
    tokenizer: job.tokenizer,
    key,
    history,
    texts: job.texts,
    events: eventsOf(job, messages.length),
    bytes,
    descriptions: descriptionsOf(job, state),
    schedule,
    state,
  });
}
