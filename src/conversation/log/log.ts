import { ContextfoldError } from '../../errors.ts';
import type { Json } from '../../formats/format.ts';
import type { ConversationStore, ListName, StoreWrite } from '../stores/store.ts';
import type { JsonCodec } from './codec.ts';
import type { ConversationEvent, EventBody } from './events.ts';
import { applyEvent, checkVersion, messageId, NO_CONVERSATION, type State } from './state.ts';

/** Characters read from a store at a time, which is also what ends a page of the log early. */
const BATCH_LENGTH = 8_000_000;

export interface StoredMessage {
  readonly revision: string;
  readonly message: Json;
  /** The characters that it takes in the store. */
  readonly size: number;
}

/** The events to append, alone or with a new list of the views that await a reply. */
type Change = readonly EventBody[] | ({ readonly events: readonly EventBody[] } & Pick<State, 'unanswered'>);

/** Decides on a change for a state. It runs again if someone else writes first, so it must have no other effect. */
export type Decide = (state: State) => Change | Promise<Change>;

/** A store takes each key once, so a later use of a key is filed under a name made from the use before it. */
export const nextUseOfKey = ({ id }: State, seq: number): string => `${id} ${seq}`;

async function fromStore<Result>(action: string, run: () => Promise<Result>): Promise<Result> {
  try {
    return await run();
  } catch (cause) {
    // A store that is only busy says so itself.
    if (ContextfoldError.is(cause) && cause.code === 'rate_limited') throw cause;
    throw new ContextfoldError('persistence', `the store failed to ${action}`, { cause });
  }
}

/** The only code that knows how events lie in a store. It caches nothing, as another tab may write at any time. */
export class Log {
  readonly store: ConversationStore;
  readonly json: JsonCodec;
  /** The most characters of messages that may be held at once. */
  readonly maxLength: number;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(store: ConversationStore, json: JsonCodec, maxLength = Number.POSITIVE_INFINITY) {
    this.maxLength = maxLength;
    this.store = store;
    this.json = json;
  }

  async state(): Promise<State> {
    return (await this.#load()).state;
  }

  /** Appends what `decide` returns, provided that the state is still the one it saw. Writes land in call order. */
  update(decide: Decide): Promise<State> {
    return this.#inTurn(async () => {
      for (;;) {
        const { state, text } = await this.#load();
        const change = await decide(state);
        const { events, unanswered = state.unanswered } = 'events' in change ? change : { events: change };
        if (!events.length && unanswered === state.unanswered) return state;
        const { write, next } = this.#encode({ ...state, unanswered }, text, events);
        if (await fromStore('write', () => this.store.write(write))) return next;
      }
    });
  }

  /** Runs a read of several steps. Records never change, so only a delete can pull them away, and then it reruns. */
  async read<Result>(run: (state: State) => Promise<Result>): Promise<Result> {
    for (let state = await this.state(); ; ) {
      const [outcome] = await Promise.allSettled([run(state)]);
      const { id } = state;
      state = await this.state();
      if (state.id !== id) continue;
      if (outcome.status === 'rejected') throw outcome.reason;
      return outcome.value;
    }
  }

  clear(): Promise<void> {
    this.store.willClear?.();
    return this.#inTurn(() => fromStore('delete', () => this.store.clear()));
  }

  flush(): Promise<void> {
    return fromStore('flush', async () => this.store.flush?.());
  }

  findKey(key: string): Promise<number | undefined> {
    return fromStore('read', () => this.store.findKey(key));
  }

  /** One event, without its message if it has one. */
  async event<Body extends EventBody>(seq: number): Promise<Body> {
    return (await this.#batch<Body>('events', seq, seq + 1))[0];
  }

  /** The events from `from` up to `to`, or as many as make a batch. */
  async events(from: number, to: number): Promise<ConversationEvent[]> {
    const events = await this.#batch<ConversationEvent>('events', from, to);
    const ids = events.flatMap((event) => (event.type === 'message' ? event.id : []));
    const messages = await this.#batch<Omit<StoredMessage, 'size'>>('messages', ids[0] ?? 0, (ids.at(-1) ?? -1) + 1);
    const firstUnread = events.findIndex((event) => event.type === 'message' && !messages[event.id - ids[0]]);
    return events
      .slice(0, firstUnread < 0 ? undefined : firstUnread)
      .map((event) => (event.type === 'message' ? { ...event, ...messages[event.id - ids[0]] } : event));
  }

  /** The messages whose ids lie in `spans`, in batches of about `BATCH_LENGTH` characters. */
  async *batchesById(spans: readonly (readonly [from: number, to: number])[]): AsyncGenerator<StoredMessage[]> {
    let batch: StoredMessage[] = [];
    let left = BATCH_LENGTH;
    for (const [from, to] of spans) {
      for (let id = from; id < to; ) {
        for (const text of await this.#texts('messages', id, to, left)) {
          batch.push({ ...this.#parse<StoredMessage>(text), size: text.length });
          left -= text.length;
          id++;
        }
        if (left > 0) continue;
        yield batch;
        [batch, left] = [[], BATCH_LENGTH];
      }
    }
    if (batch.length) yield batch;
  }

  /** The history's messages from index `from` up to `to`, a batch at a time. */
  batches(state: State, from: number, to: number): AsyncGenerator<StoredMessage[]> {
    const starts = [from, ...state.runs.map(([start]) => start).filter((start) => start > from && start < to)];
    return this.batchesById(
      starts.map((start, run) => {
        const id = messageId(state, start);
        return [id, id + (starts[run + 1] ?? to) - start];
      }),
    );
  }

  /** A copy of a message. What was parsed may keep the whole text that it was parsed from alive, and a copy does not. */
  detached(message: Json): Json {
    return this.json.parse(this.json.stringify(message)) as Json;
  }

  checkLength(held: number): void {
    if (held <= this.maxLength) return;
    const message = `over ${this.maxLength} characters of messages would have to be held at once`;
    const remedy = '`prepare` and `compact` take old media and long results out of a view; for anything else, rewind';
    throw new ContextfoldError('too_large', `${message}. ${remedy}. The log has them all`);
  }

  async history(state: State, from: number, to: number): Promise<StoredMessage[]> {
    const batches: StoredMessage[][] = [];
    let size = 0;
    for await (const batch of this.batches(state, from, to)) {
      for (const message of batch) size += message.size;
      this.checkLength(size);
      batches.push(batch);
    }
    return batches.flat();
  }

  async #load(): Promise<{ state: State; text: string | undefined }> {
    const loaded = await fromStore('read', async () => {
      const text = await this.store.state();
      return { text, state: text === undefined ? NO_CONVERSATION : (JSON.parse(text) as State) };
    });
    checkVersion(loaded.state.version);
    return loaded;
  }

  #texts(list: ListName, from: number, to: number, maxLength: number): Promise<string[]> {
    return fromStore('read', async () => {
      const texts = await this.store.read(list, from, to, maxLength);
      if (!texts.length) throw new Error(`record ${from} of the ${list} is missing`);
      return texts;
    });
  }

  #parse<Stored>(text: string): Stored {
    try {
      return this.json.parse(text) as Stored;
    } catch (cause) {
      throw new ContextfoldError('persistence', 'the store returned a damaged record', { cause });
    }
  }

  async #batch<Stored>(list: ListName, from: number, to: number): Promise<Stored[]> {
    const texts = from < to ? await this.#texts(list, from, to, BATCH_LENGTH) : [];
    return texts.map((text) => this.#parse(text));
  }

  #encode(
    state: State,
    expected: string | undefined,
    bodies: readonly EventBody[],
  ): { write: StoreWrite; next: State } {
    const records: StoreWrite['records'][number][] = [];
    const keys: StoreWrite['keys'][number][] = [];
    const at = Date.now();
    let next = state;
    for (const body of bodies) {
      const seq = next.events;
      // An imported event keeps its own time.
      const event = { seq, at, ...body };
      let record: object = event;
      if (event.type === 'message') {
        const { revision, message, ...rest } = event;
        record = rest;
        records.push({ list: 'messages', position: event.id, text: this.json.stringify({ revision, message }) });
        const key = event.reuse ? nextUseOfKey(next, event.reuse.seq) : event.key;
        if (key !== undefined) keys.push({ key, position: seq });
      }
      records.push({ list: 'events', position: seq, text: this.json.stringify(record) });
      next = applyEvent(next, event);
    }
    return { write: { expected, state: JSON.stringify(next), records, keys }, next };
  }

  #inTurn<Result>(run: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(run);
    this.#queue = result.catch(() => {});
    return result;
  }
}
