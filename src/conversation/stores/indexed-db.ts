import { type IDBPDatabase, openDB } from 'idb';
import type { ConversationStore } from './store.ts';

const LAYOUT_VERSION = 1;
const TABLES = ['state', 'events', 'messages', 'keys'];
/** Records fetched in one request. It bounds how far a read can overshoot its `maxLength`. */
const READ_BATCH = 256;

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
export function indexedDbStore(
  id: string,
  { database = 'contextfold' }: IndexedDbStoreOptions = {},
): ConversationStore {
  const begin = async () => (await connect(database)).transaction(TABLES, 'readwrite', { durability: 'strict' });
  return {
    state: async () => (await connect(database)).get('state', [id, 0]),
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
        if ((await transaction.objectStore('state').get([id, 0])) !== expected) return false;
        await Promise.all([
          ...records.map(({ list, position, text }) => transaction.objectStore(list).add(text, [id, position])),
          ...keys.map(({ key, position }) => transaction.objectStore('keys').add(position, [id, key])),
          transaction.objectStore('state').put(state, [id, 0]),
        ]);
        return true;
      };
      const [written] = await Promise.all([writeAll(), transaction.done]);
      return written;
    },
    async clear() {
      const transaction = await begin();
      // An array sorts after every number and string.
      const all = IDBKeyRange.bound([id], [id, []]);
      await Promise.all([...TABLES.map((table) => transaction.objectStore(table).delete(all)), transaction.done]);
    },
  };
}
