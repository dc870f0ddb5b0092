// Where the adapters remember the summary of each cut. Losing one costs a new summary and a cache miss, never a failure.
import { LRUCache } from 'lru-cache';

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
  const entries = new LRUCache<string, string>({ maxSize: CAPACITY, sizeCalculation: ({ length }) => length || 1 });
  return {
    get: async (key) => entries.get(key),
    async swap(key, expected, value) {
      if (entries.peek(key) !== expected) return false;
      entries.set(key, value);
      return true;
    },
  };
}
