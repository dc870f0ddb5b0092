import type { Head, Json, Message, Transcript } from '../formats/format.ts';
import { FORMATS } from '../formats/read.ts';
import { withLoadedTools } from '../formats/tools.ts';
import { binds } from '../history/context.ts';
import { modelFor } from '../models/model.ts';
import type { Entry, RecallEvent, ReplaceEvent, RequestEvent } from './log/events.ts';
import type { Log, StoredMessage } from './log/log.ts';
import { recallsIn, revisionOf, type State } from './log/state.ts';
import { withoutBulk } from './reduce-size.ts';

/** A message as the model sees it. */
export interface Shown extends Message {
  /** Its index in the history, or -1 for a note. */
  readonly index: number;
  /** How a replacement lists it. */
  readonly entry: Entry;
  /** About how many characters it took as JSON when it was read. */
  readonly size: number;
}

/** The request that a state stands for. */
export interface Surface extends Transcript {
  readonly messages: readonly Shown[];
  readonly replacement: ReplaceEvent | undefined;
  /** What chat memory has quoted in it since that replacement. */
  readonly recalls: readonly RecallEvent[];
  /** It was over its size limit and was reduced as it was read, so it is not yet what the log describes. */
  readonly isReduced: boolean;
  withMessages(messages: readonly Json[]): Json;
}

/** Past this many characters, the oldest media and long results leave until half of it is left. */
export interface SizeLimit {
  characters(head: Head): number;
  /** The positions of the messages that must stay as they are. */
  pinned(messages: readonly Shown[]): readonly number[];
}

export async function requestFields(log: Log, state: State): Promise<Json> {
  return state.request === null ? {} : (await log.event<RequestEvent>(state.request)).fields;
}

/** Whether a message has thinking that is valid only behind the very prefix that it was written after. */
function isBound(message: Message, { model, format }: Pick<Transcript, 'model' | 'format'>): boolean {
  const isSigned = message.parts.some((part) => part.kind === 'thinking' && part.signed);
  return isSigned && binds({ format, messages: [message] }, { model: modelFor(model, format.name) });
}

const indexOf = (entry: Entry): number => (typeof entry === 'number' ? entry : (entry.index ?? -1));

/** Whether an entry shows all the text of its message. */
export const isWhole = (entry: Entry): boolean => typeof entry === 'number' || entry.whole === true;

/** The indices of the messages whose text entries show all of. */
export const wholeIn = (entries: readonly Entry[]): Set<number> => new Set(entries.filter(isWhole).map(indexOf));

type Loaded = StoredMessage & { readonly entry: Entry };

/** The messages that entries name, in order and a batch at a time, with one read for each run of neighbours. */
async function* batchesOf(log: Log, state: State, entries: readonly Entry[]): AsyncGenerator<Loaded[]> {
  for (let position = 0; position < entries.length; ) {
    const first = entries[position++];
    if (typeof first !== 'number') {
      yield [{ entry: first, message: first.message, revision: '', size: log.json.stringify(first.message).length }];
      continue;
    }
    let [index, end] = [first, first + 1];
    for (; entries[position] === end; position++) end++;
    for await (const batch of log.batches(state, first, end))
      yield batch.map((stored) => ({ ...stored, entry: index++ }));
  }
}

/** A surface's messages, as they are read. */
class Reading {
  readonly messages: Shown[] = [];
  /** The characters that are held, and those that were read. */
  held = 0;
  size = 0;
  isReduced = false;
  readonly #log: Log;
  readonly #head: Head & Pick<Transcript, 'format' | 'listKey'>;
  /** The messages before this position have nothing more to give up. */
  #reducedTo = 0;

  constructor(log: Log, head: Head & Pick<Transcript, 'format' | 'listKey'>) {
    this.#log = log;
    this.#head = head;
  }

  #read(raw: Json, index: number, position = this.messages.length): Message {
    const { format, listKey } = this.#head;
    return withLoadedTools(format.readMessage(raw, `${listKey}[${index}]`, this.messages[position - 1]), this.#head);
  }

  /** Bound thinking stays only in a message that follows from `revision`. `quotes` go after the message's own text. */
  add({ entry, size, ...stored }: Loaded, revision: string | undefined, quotes: string | undefined): void {
    const { format } = this.#head;
    const index = indexOf(entry);
    let message = this.#read(quotes ? format.appendText(stored.message, quotes) : stored.message, index);
    if (stored.revision !== revision && isBound(message, this.#head)) {
      const removals = message.parts.filter((part) => part.kind === 'thinking').map((part) => ({ part }));
      if (removals.length === message.parts.length) return;
      message = this.#read(format.rewrite(message, removals), index);
    }
    this.messages.push({ ...message, index, entry, size });
    this.held += size;
    this.size += size;
  }

  /** Takes the bulk out of the oldest messages that the model has answered, until at most `target` is held. */
  reduceTo(target: number, pinned: ReadonlySet<number>): void {
    const answered = this.messages.findLastIndex(({ role }) => role === 'model');
    for (; this.#reducedTo < answered && this.held > target; this.#reducedTo++) {
      const position = this.#reducedTo;
      const { index, size } = this.messages[position];
      const reduced =
        index >= 0 && !pinned.has(position) && withoutBulk(this.messages[position], index, this.#head.format);
      if (!reduced) continue;
      const message = this.#log.detached(reduced);
      this.messages[position] = { ...this.#read(message, index, position), index, entry: { message, index }, size };
      this.held += this.#log.json.stringify(message).length - size;
      this.isReduced = true;
    }
  }
}

/** The view under a replacement. With no `revision` it has no bound thinking and no quotes from chat memory. */
async function load(
  log: Log,
  state: State,
  replacement: ReplaceEvent | undefined,
  revision?: string,
  limit?: SizeLimit,
): Promise<Surface> {
  const format = FORMATS[state.format];
  const fields = await requestFields(log, state);
  const end = replacement?.end ?? 0;
  const tail = Array.from({ length: state.length - end }, (_, i) => end + i);
  const recalls = await Promise.all((revision ? recallsIn(state) : []).map(({ seq }) => log.event<RecallEvent>(seq)));
  const quotes = new Map(recalls.map(({ index, text }) => [index, text]));

  const listKey = format.listKey({ messages: [] });
  const head = { ...format.readHead(fields), format, listKey };
  const most = limit?.characters(head) ?? Number.POSITIVE_INFINITY;
  const reading = new Reading(log, head);
  for await (const batch of batchesOf(log, state, [...(replacement?.entries ?? []), ...tail])) {
    for (const loaded of batch) reading.add(loaded, revision, quotes.get(indexOf(loaded.entry)));
    const isOver = reading.size > most && reading.held > most / 2;
    if (limit && isOver) reading.reduceTo(most / 2, new Set(limit.pinned(reading.messages)));
    log.checkLength(reading.held);
  }
  const { messages, isReduced } = reading;
  const withMessages = (list: readonly Json[]): Json => ({ ...fields, [listKey]: list });
  return { ...head, messages, replacement, recalls, isReduced, withMessages };
}

/** What the model sees now. The work is in proportion to the view, however long the log is. */
export async function loadView(log: Log, state: State, limit?: SizeLimit): Promise<Surface> {
  const replacement = state.replacement ? await log.event<ReplaceEvent>(state.replacement.seq) : undefined;
  return load(log, state, replacement, revisionOf(state), limit);
}

/** The `seq` of the summary that a view rests on, if there is one. */
export function summaryBehind(state: State, { replacement }: Surface): number | null {
  return replacement?.method === 'fold' ? replacement.base : (state.replacement?.seq ?? null);
}

/** What a cut is made from: the view under `replacement`, without quotes or the thinking that any change invalidates. */
export async function loadSource(
  log: Log,
  state: State,
  view: Surface,
  replacement: ReplaceEvent | undefined,
  limit: SizeLimit,
): Promise<Surface> {
  const isPlain = !view.recalls.length && !view.messages.some((message) => isBound(message, view));
  return isPlain && replacement?.id === view.replacement?.id ? view : load(log, state, replacement, undefined, limit);
}

export function bodyOf(surface: Surface): Json {
  return surface.withMessages(surface.messages.map((message) => message.raw));
}
