// All that the adapters remember of one conversation. Each middleware has a section of it. An entry is filed under the
// history up to some message, and only a request of the same owner that begins with that history can read it.
import * as v from 'valibot';
import type { Message, Transcript } from '../formats/format.ts';
import type { Copies, Place } from './copies.ts';
import type { Entry } from './entries.ts';
import { type Asker, type HistoryHashes, hashHistory, shortHash } from './history-hashes.ts';
import type { StateStore } from './store.ts';

export interface Section<Value> {
  readonly name: string;
  /** An entry that does not match is passed over, so a value's shape may change from one release to the next. */
  readonly schema: v.GenericSchema<unknown, Value>;
  /** How many entries a conversation keeps. Those that were written longest ago make way. */
  readonly most: number;
  /** Its entries are read under any system text, and so perhaps for another person. They may quote nothing. */
  readonly ignoresSystemText?: boolean;
  /** Its entries hold or stand for what a model wrote, which may quote the definition of a tool. */
  readonly heedsTools?: boolean;
}

export interface Filed<Value> {
  /** How many of this request's messages the entry was filed under. */
  readonly count: number;
  readonly name: string;
  readonly value: Value;
}

/** What a record needs of the adapter and of the request's runtime. */
export interface Keeping {
  readonly copies: Copies;
  readonly store: StateStore | undefined;
  waitUntil(work: Promise<unknown>): void;
}

/** The key moves on each time that the number of the model's turns has grown by this factor. */
const KEY_GROWTH = 4;

/**
 * The numbers of messages whose hashes give the record's key, and the key that it had before. A fixed opening would put
 * all conversations that begin with the same examples in one record, so the key takes in more as the history grows.
 */
function keyCounts(messages: readonly Message[]): number[] {
  const turnStarts = messages.flatMap(({ role }, at) =>
    role === 'model' && messages[at - 1]?.role !== role ? at : [],
  );
  const counts = [turnStarts[0] ?? messages.length];
  for (let turn = KEY_GROWTH; turn <= turnStarts.length; turn *= KEY_GROWTH) counts.unshift(turnStarts[turn - 1]);
  return counts.slice(0, 2);
}

/** The entry's value, or none if it does not match the schema. */
function valuesIn<Value>({ json }: Entry, schema: Section<Value>['schema']): Value[] {
  const { success, output } = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), json);
  return success ? [output] : [];
}

export class ConversationRecord {
  /**
   * The number of messages up to the end of the model's last turn. Hosts put passing reminders on what follows, so only
   * this much is sure to be sent the same again. File numbers here, and text under all that it may have come from.
   */
  readonly settled: number;
  readonly #keeping: Keeping;
  readonly #history: HistoryHashes;
  /** For each hash of this history, the number of messages that it stands for. */
  readonly #counts = new Map<string, number>();
  /** The record's place, and then the one that it had before. */
  readonly #places: readonly Place[];
  #isSaveQueued = false;
  #saving = Promise.resolve();

  private constructor(keeping: Keeping, history: HistoryHashes, messages: readonly Message[]) {
    this.settled = messages.findLastIndex(({ role }) => role === 'model') + 1;
    this.#keeping = keeping;
    this.#history = history;
    // A message that is not hashed shares the hash before it. Thinking belongs to the next turn, and system text does not.
    for (const count of history.said.keys()) {
      for (const hash of [history.said[count], this.#hashAt(count)]) {
        if (!this.#counts.has(hash) || messages[count - 1]?.role !== 'model') this.#counts.set(hash, count);
      }
    }
    this.#places = keyCounts(messages).map((count) => ({
      key: `contextfold-${history.owner}-${history.said[count]}`,
      store: keeping.store,
      isOwn: (entry) => this.#counts.has(entry.history),
    }));
  }

  /** The record of the conversation that a request belongs to. Call `load` before reading it. */
  static of(keeping: Keeping, asker: Asker, transcript: Transcript): ConversationRecord {
    return new ConversationRecord(keeping, hashHistory(asker, transcript), transcript.messages);
  }

  /** The same owner's record for what is known by `id` and by no history, as a stored response is. Its entries are filed at the count 0. */
  heldAs(id: string): ConversationRecord {
    return new ConversationRecord(
      this.#keeping,
      { owner: this.#history.owner, said: [shortHash(`held as ${id}`)], instructed: [''] },
      [],
    );
  }

  /** A hash of who asks. */
  get owner(): string {
    return this.#history.owner;
  }

  get key(): string {
    return this.#places[0].key;
  }

  /** A hash of the system text that tells this request's user from others. It is empty where an end user is named. */
  get systemText(): string {
    return this.#history.instructed[this.settled];
  }

  /** Names the settled history, for `follows`. */
  get mark(): string {
    return `${this.#history.owner} ${this.#hashAt(this.settled)}`;
  }

  /** Whether this history is the one that was marked, or goes on from it. */
  follows(mark: string): boolean {
    const [owner, hash] = mark.split(' ');
    return owner === this.#history.owner && this.#counts.has(hash);
  }

  /** Takes in what other instances have stored. It never rejects, and does not wait long. */
  async load(): Promise<void> {
    const { copies, store, waitUntil } = this.#keeping;
    if (store) {
      const loading = Promise.all(this.#places.map((place) => copies.load(place)));
      waitUntil(loading);
      if (!copies.isSlowTo('load')) await loading;
    }
    const [place, former] = this.#places;
    const inherited = former ? copies.entries(former.key).filter(place.isOwn) : [];
    // Adding the copy to itself keeps one that is in use from making way.
    copies.add(place, [...copies.entries(place.key), ...inherited]);
  }

  /** The section's entries for this history, by rising count, and at one count in the order of writing. */
  read<Value>({ name: section, schema }: Section<Value>): Filed<Value>[] {
    const filed = this.#entriesOf(section).flatMap((entry) => {
      const count = this.#counts.get(entry.history);
      if (count === undefined || this.#isForOtherTools(entry)) return [];
      return valuesIn(entry, schema).map((value) => ({ count, name: entry.name, value }));
    });
    return filed.reverse().sort((a, b) => a.count - b.count);
  }

  /** The section's values for every history that began like this one. They may be another person's, so show none. */
  readAllBranches<Value>({ name: section, schema }: Section<Value>): Value[] {
    return this.#entriesOf(section).flatMap((entry) => valuesIn(entry, schema));
  }

  /** Files a JSON value under the first `count` messages, in place of any with that name. It is saved in the background. */
  write<Value>(
    { name: section, most, ignoresSystemText, heedsTools }: Section<Value>,
    count: number,
    value: Value,
    name = '',
  ): void {
    const { copies, store, waitUntil } = this.#keeping;
    const [place] = this.#places;
    const history = ignoresSystemText ? this.#history.said[count] : this.#hashAt(count);
    const version = Math.max(0, ...copies.entries(place.key).map((entry) => entry.version)) + 1;
    const tools = heedsTools ? this.#history.tools?.() : undefined;
    copies.add(place, [{ section, history, name, tools, version, most, json: JSON.stringify(value) }]);
    if (!store || this.#isSaveQueued) return;
    this.#isSaveQueued = true;
    // One save follows another, and takes all that has been written until it starts.
    this.#saving = this.#saving.then(() => {
      this.#isSaveQueued = false;
      return copies.save(place);
    });
    waitUntil(this.#saving);
  }

  /** Settles when what has been written is in the store, or the store has proved too slow to wait for. */
  async saved(): Promise<void> {
    if (!this.#keeping.copies.isSlowTo('save')) await this.#saving;
  }

  #entriesOf(section: string): Entry[] {
    return this.#keeping.copies.entries(this.key).filter((entry) => entry.section === section);
  }

  /** Tools come and go in one conversation. The same tools, defined in other words, may be another person's. */
  #isForOtherTools({ tools }: Entry): boolean {
    const own = tools && this.#history.tools?.();
    return own?.names === tools?.names && own?.definitions !== tools?.definitions;
  }

  #hashAt(count: number): string {
    return this.#history.said[count] + this.#history.instructed[count];
  }
}
