import { type IDBPDatabase, openDB } from 'idb';
import * as v from 'valibot';
import { checkOptions } from '../../options.ts';
import { pendingDelete } from './pending-delete.ts';
import type { ConversationStore } from './store.ts';

const LAYOUT_VERSION = 1;
const TABLES = ['state', 'events', 'messages', 'keys'];
/** Records fetched in one request. It bounds how far a read can overshoot its `maxLength`. */
const READ_BATCH = 256;
/** The positions, in the table `state`, of a conversation's state and of the time of its first write. */
const STATE = 0;
const CREATED = 1;

const ID_FORM = "expected a name for the conversation, as in indexedDbStore('support-chat')";
const argumentsSchema = v.object({
  id: v.union([v.string(), v.number()], ID_FORM),
  options: v.strictObject({ database: v.optional(v.string(), 'contextfold') }),
});

/** Web Locks, which a browser frees when their tab closes or reloads. Pages served over plain HTTP have none. */
const webLocks: ConversationStore['locks'] = {
  hold: (name, work) => navigator.locks.request(name, work),
  isHeld: async (name) => Boolean((await navigator.locks.query()).held?.some((lock) => lock.name === name)),
};

export interface IndexedDbStoreOptions {
  /** The database, which holds any number of conversations. `contextfold` by default. */
  readonly database?: string;
}

const connections = new Map<string, Promise<IDBPDatabase>>();

function connect(name: string): Promise<IDBPDatabase> {
  const open = connections.get(name);
  if (open) return open;
  const forget = (): void => void connections.delete(name);
  const connection = openDB(name, LAYOUT_VERSION, {
    upgrade(database) {
      for (const table of TABLES) database.createObjectStore(table);
    },
    // Another tab is upgrading or deleting the database, and would wait for ever on this connection.
    blocking(_current, _next, event) {
      forget();
      (event.target as IDBDatabase).close();
    },
    terminated: forget,
  });
  connections.set(name, connection);
  connection.catch(forget);
  return connection;
}

/** Holds the conversation `id` in the browser. It survives a reload, and any number of tabs can use it at once. */
export function indexedDbStore(id: string, options: IndexedDbStoreOptions = {}): ConversationStore {
  const { database } = checkOptions(argumentsSchema, { id, options }).options;
  const begin = async () => (await connect(database)).transaction(TABLES, 'readwrite', { durability: 'strict' });
  const pending = pendingDelete(database, id);
  let isDeleting = false;

  /** Removes the conversation, unless it is a new one that was begun at `time` or later. */
  async function removeOlderThan(time: number): Promise<void> {
    const transaction = await begin();
    const remove = async (): Promise<void> => {
      if (((await transaction.objectStore('state').get([id, CREATED])) ?? 0) >= time) return;
      // An array sorts after every number and string.
      const all = IDBKeyRange.bound([id], [id, []]);
      await Promise.all(TABLES.map((table) => transaction.objectStore(table).delete(all)));
    };
    await Promise.all([remove(), transaction.done]);
    pending.forget();
  }

  return {
    ...(globalThis.navigator?.locks && { locks: webLocks }),
    // Every call on a conversation begins by reading its state.
    async state() {
      const askedAt = isDeleting ? undefined : pending.askedAt();
      if (askedAt) await removeOlderThan(askedAt);
      return (await connect(database)).get('state', [id, STATE]);
    },
    async read(list, from, to, maxLength) {
      const table = (await connect(database)).transaction(list).store;
      const texts: string[] = [];
      for (let start = from, length = 0; start < to; start += READ_BATCH) {
        const range = IDBKeyRange.bound([id, start], [id, Math.min(to, start + READ_BATCH)], false, true);
        const batch: string[] = await table.getAll(range);
        for (const text of batch) {
          texts.push(text);
          length += text.length;
          if (length >= maxLength) return texts;
        }
        if (batch.length < READ_BATCH) break;
      }
      return texts;
    },
    findKey: async (key) => (await connect(database)).get('keys', [id, key]),
    async write({ expected, state, records, keys }) {
      const transaction = await begin();
      const writeAll = async (): Promise<boolean> => {
        if ((await transaction.objectStore('state').get([id, STATE])) !== expected) return false;
        await Promise.all([
          ...records.map(({ list, position, text }) => transaction.objectStore(list).add(text, [id, position])),
          ...keys.map(({ key, position }) => transaction.objectStore('keys').add(position, [id, key])),
          transaction.objectStore('state').put(state, [id, STATE]),
          expected === undefined && transaction.objectStore('state').put(Date.now(), [id, CREATED]),
        ]);
        return true;
      };
      const [written] = await Promise.all([writeAll(), transaction.done]);
      return written;
    },
    willClear() {
      isDeleting = true;
      pending.note();
    },
    async clear() {
      try {
        await removeOlderThan(Number.POSITIVE_INFINITY);
      } finally {
        isDeleting = false;
      }
    },
  };
}
