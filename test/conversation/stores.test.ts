import 'fake-indexeddb/auto';
import { deleteDB } from 'idb';
import { describe, expect, test } from 'vitest';
import { indexedDbStore, memoryStore, openConversation } from '../../src/conversation/index.ts';
import { chatTurns } from './histories.ts';
import { storeSuite } from './store-suite.ts';

describe('the memory store', () => {
  test.each(Object.keys(storeSuite))('%s', (name) => {
    const store = memoryStore();
    return storeSuite[name](() => store);
  });
});

describe('the IndexedDB store', () => {
  test.each(Object.keys(storeSuite))('%s', (name) => storeSuite[name](() => indexedDbStore(name, { database: name })));

  test.each([undefined, null, { database: 'chats' }])('refuses the id %j at once', (id) => {
    expect(() => indexedDbStore(id)).toThrow(/id.*expected a name for the conversation/);
  });

  test('keeps conversations apart, also when one name begins with the other', async () => {
    const [a, ab] = ['a', 'ab'].map((id) => openConversation({ store: indexedDbStore(id) }));
    await a.append(chatTurns(1), { key: 'k' });
    await ab.append(chatTurns(2), { key: 'k' });
    await a.delete();
    expect(await a.history()).toEqual([]);
    expect(await ab.history()).toEqual(chatTurns(2));
  });

  test('does not block another tab that deletes the database, and connects again afterwards', async () => {
    const chat = openConversation({ store: indexedDbStore('a', { database: 'doomed' }) });
    await chat.append(chatTurns(1));
    await deleteDB('doomed');
    expect(await chat.append(chatTurns(1))).toMatchObject({ index: 0 });
  });
});
