// Where the adapters remember the summary of each cut. Losing one costs a new summary and a cache miss, never a failure.

/** Texts under keys. A store may forget an entry that has not been read for a while. */
export interface SummaryStore {
  get(key: string): Promise<string | undefined>;
  /** Sets the entry and resolves to true, provided that it still is `expected`. */
  swap(key: string, expected: string | undefined, value: string): Promise<boolean>;
}

/** The characters that are held, which is a few hundred of the largest summaries. */
const CAPACITY = 4_000_000;

/** The entries that were used least recently make way. */
export function memorySummaryStore(): SummaryStore {
  const entries = new Map<string, string>();
  let size = 0;
  function remove(key: string): void {
    size -= entries.get(key)?.length ?? 0;
    entries.delete(key);
  }
  function touch(key: string, value: string): void {
    remove(key);
    entries.set(key, value);
    size += value.length;
    while (size > CAPACITY) remove(entries.keys().next().value as string);
  }
  return {
    async get(key) {
      const value = entries.get(key);
      if (value !== undefined) touch(key, value);
      return value;
    },
    async swap(key, expected, value) {
      if (entries.get(key) !== expected) return false;
      touch(key, value);
      return true;
    },
  };
}
