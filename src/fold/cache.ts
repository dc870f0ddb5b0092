// The fold's state after a request, kept so that the next request of that conversation only has to walk its new
// messages. A state is reused only if its settings and every part of its history are equal, so it cannot change output.
import type { Message, Part } from '../formats/format.ts';
import type { Text } from '../history/text.ts';
import { NO_PART } from './arrive.ts';
import type { Job } from './job.ts';
import type { Schedule } from './schedule.ts';
import type { FoldState } from './state.ts';

const MAX_ENTRIES = 32;
const MAX_CHARACTERS = 4_000_000;
/** What a part is reckoned to hold besides its text. */
const PART_CHARACTERS = 200;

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
  readonly characters: number;
  /** What the request said of the tools that had been called. */
  readonly descriptions: string;
}

/** Oldest first. */
let entries: Entry[] = [];

export function clearCache(): void {
  entries = [];
}

/** A caller's own counter may answer differently next time, so what it counted is never kept. */
function keyOf({ context, options, transcript, headTokens, units }: Job): string | undefined {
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
  ]);
}

function traitsOf({ pinned }: Job, { parts, settings, expires, raw }: Message): string {
  const pins = pinned.size ? parts.flatMap((part, i) => (pinned.has(part) ? i : [])).join() : '';
  return pins || settings || expires ? `${pins} ${settings} ${expires} ${raw.role}` : String(raw.role);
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
  const entry = entries.findLast((each) => each.key === key && each.tokenizer === job.tokenizer && leadsTo(each, job));
  if (!entry) return undefined;
  entries = entries.filter((each) => each !== entry);
  // The caller may since have changed the objects that the old parts point into.
  for (const block of entry.state.blocks)
    block.part = job.transcript.messages[block.message].parts[block.index] ?? NO_PART;
  Object.assign(job.texts, entry.texts);
  return entry;
}

export function remember(job: Job, { state, schedule }: Progress): void {
  const { messages } = job.transcript;
  const key = keyOf(job);
  if (key === undefined || !messages.length || messages.at(-1)?.role === 'model') return;
  let characters = 0;
  const history = messages.map((message) => {
    for (const { text, media } of message.parts)
      characters += text.length + (media?.[0].text?.length ?? 0) + PART_CHARACTERS;
    return { role: message.role, parts: message.parts, traits: traitsOf(job, message) };
  });
  if (characters > MAX_CHARACTERS) return;
  entries.push({
    tokenizer: job.tokenizer,
    key,
    history,
    texts: job.texts,
    events: eventsOf(job, messages.length),
    schedule,
    characters,
    descriptions: descriptionsOf(job, state),
    state,
  });
  let total = entries.reduce((sum, entry) => sum + entry.characters, 0);
  while (entries.length > MAX_ENTRIES || total > MAX_CHARACTERS) total -= entries.shift()?.characters ?? 0;
}
