import type { ConversationStore, ListName } from './store.ts';

/** What the store uses of a SQLite Durable Object's `ctx.storage`. */
export interface SqliteStorage {
  readonly sql: { exec(query: string, ...bindings: unknown[]): Iterable<Record<string, unknown>> };
  transactionSync<Result>(run: () => Result): Result;
  sync(): Promise<void>;
}

/** A row holds 2 MB, and a UTF-16 unit takes at most three bytes. */
const PART_LENGTH = 500_000;

const SCHEMA = `
  CREATE TABLE contextfold_records (
    list TEXT NOT NULL, position INTEGER NOT NULL, part INTEGER NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (list, position, part)
  );
  CREATE TABLE contextfold_keys (key TEXT PRIMARY KEY, position INTEGER NOT NULL);`;

/** The platform runs one instance of an object at a time, and gives each instance its own `storage`. */
const instances = new WeakMap<SqliteStorage, string>();

function* partsOf(text: string): Generator<string> {
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + PART_LENGTH;
    // Half a surrogate pair has no UTF-8 form, and would come back as U+FFFD.
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end--;
    yield text.slice(start, end);
  }
}

/** Holds one conversation in a SQLite Durable Object, beside any tables of the object's own. */
export function durableObjectStore(storage: SqliteStorage): ConversationStore {
  const { sql } = storage;
  if (!instances.has(storage)) instances.set(storage, crypto.randomUUID());

  // Tables wait for the first write, so that asking for a conversation that does not exist stores nothing.
  const exists = (): boolean =>
    [...sql.exec("SELECT 1 FROM sqlite_master WHERE name = 'contextfold_records'")].length > 0;

  function read(list: ListName | 'state', from: number, to: number, maxLength: number): string[] {
    if (!exists()) return [];
    const texts: string[] = [];
    let length = 0;
    const query = `SELECT part, text FROM contextfold_records
      WHERE list = ? AND position >= ? AND position < ? ORDER BY position, part`;
    for (const row of sql.exec(query, list, from, to)) {
      const text = row.text as string;
      if (row.part !== 0) texts[texts.length - 1] += text;
      else if (length >= maxLength) break;
      else texts.push(text);
      length += text.length;
    }
    return texts;
  }

  function insert(list: ListName | 'state', position: number, text: string): void {
    let part = 0;
    for (const piece of partsOf(text)) {
      sql.exec('INSERT INTO contextfold_records VALUES (?, ?, ?, ?)', list, position, part++, piece);
    }
  }

  const readState = (): string | undefined => read('state', 0, 1, 1)[0];

  return {
    process: instances.get(storage),
    state: async () => readState(),
    read: async (list, from, to, maxLength) => read(list, from, to, maxLength),
    async findKey(key) {
      const [row] = exists() ? sql.exec('SELECT position FROM contextfold_keys WHERE key = ?', key) : [];
      return row?.position as number | undefined;
    },
    write: async ({ expected, state, records, keys }) =>
      storage.transactionSync(() => {
        if (readState() !== expected) return false;
        if (!exists()) sql.exec(SCHEMA);
        for (const { list, position, text } of records) insert(list, position, text);
        for (const { key, position } of keys) sql.exec('INSERT INTO contextfold_keys VALUES (?, ?)', key, position);
        sql.exec("DELETE FROM contextfold_records WHERE list = 'state'");
        insert('state', 0, state);
        return true;
      }),
    async clear() {
      sql.exec('DROP TABLE IF EXISTS contextfold_records; DROP TABLE IF EXISTS contextfold_keys');
    },
    flush: () => storage.sync(),
  };
}
