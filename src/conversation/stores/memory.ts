import type { ConversationStore } from './store.ts';

/** Holds one conversation for as long as the object lives. */
export function memoryStore(): ConversationStore {
  let state: string | undefined;
  let lists = { events: [] as string[], messages: [] as string[] };
  const keys = new Map<string, number>();
  return {
    state: async () => state,
    async read(list, from, to, maxLength) {
      const texts: string[] = [];
      const end = Math.min(to, lists[list].length);
      for (let position = from, length = 0; position < end && length < maxLength; position++) {
        texts.push(lists[list][position]);
        length += lists[list][position].length;
      }
      return texts;
    },
    findKey: async (key) => keys.get(key),
    async write(write) {
      if (state !== write.expected) return false;
      state = write.state;
      for (const { list, position, text } of write.records) lists[list][position] = text;
      for (const { key, position } of write.keys) keys.set(key, position);
      return true;
    },
    async clear() {
      state = undefined;
      lists = { events: [], messages: [] };
      keys.clear();
    },
  };
}
