import 'fake-indexeddb/auto';
import { openDB } from 'idb';
import { expect, test } from 'vitest';
import { indexedDbStore, memoryStore, openConversation } from '../../src/conversation/index.ts';
import indexedDb from './fixtures/v1/indexed-db.json';
import log from './fixtures/v1/log.json';
import { chatTurns } from './histories.ts';
import { expectVersionOne } from './version-one.ts';

test('the log of version 1 opens, a page at a time', async () => {
  const store = memoryStore();
  for (const page of [log.events.slice(0, 9), log.events.slice(9)]) await openConversation({ store }).importLog(page);
  await expectVersionOne(store);
});

test('the IndexedDB layout of version 1 opens', async () => {
  const { name, version, stores } = indexedDb;
  const database = await openDB(name, version, {
    upgrade(upgrading) {
      for (const [table, records] of Object.entries(stores)) {
        const store = upgrading.createObjectStore(table);
        for (const [key, value] of records) store.add(value, key);
      }
    },
  });
  database.close();
  await expectVersionOne(indexedDbStore('fixture'));
});

test('a conversation of a later version is refused, and left as it is', async () => {
  const store = memoryStore();
  const state = '{"version":2}';
  await store.write({ state, records: [], keys: [] });
  const refusal = { code: 'persistence', message: expect.stringMatching(/version 2.*upgrade/) };
  await expect(openConversation({ store }).append(chatTurns(1))).rejects.toMatchObject(refusal);
  expect(await store.state()).toBe(state);
  const later = [{ ...log.events[0], version: 2 }];
  await expect(openConversation({ store: memoryStore() }).importLog(later)).rejects.toMatchObject(refusal);
});

test.each([
  ['a gap', log.events.toSpliced(5, 1), 'conflict'],
  ['no beginning', log.events.slice(1), 'conflict'],
  ['an event of an unknown type', [log.events[0], { seq: 1, at: 0, type: 'other' }], 'invalid_request'],
  ['a page in the place of its events', log, 'invalid_request'],
])('a log with %s is not imported', async (_, events, code) => {
  const chat = openConversation({ store: memoryStore() });
  await expect(chat.importLog(events)).rejects.toMatchObject({ code });
  expect((await chat.status()).exists).toBe(false);
});
