import { env, runInDurableObject } from 'cloudflare:test';
import { expect, test } from 'vitest';
import { openConversation } from '../../src/conversation/index.ts';
import { durableObjectStore } from '../../src/conversation/stores/durable-object.ts';
import sqlite from './fixtures/v1/sqlite.json';
import { chatTurns } from './histories.ts';
import { storeSuite } from './store-suite.ts';
import { expectVersionOne } from './version-one.ts';

const withStorage = (run) =>
  runInDurableObject(env.CONVERSATIONS.getByName(crypto.randomUUID()), (_, { storage }) => run(storage));
const tablesOf = ({ sql }) =>
  [...sql.exec("SELECT name FROM sqlite_master WHERE type = 'table'")].map(({ name }) => name);

test.each(Object.keys(storeSuite))('the SQLite store %s', (name) =>
  withStorage((storage) => storeSuite[name](() => durableObjectStore(storage))),
);

test('the SQLite layout of version 1 opens', () =>
  withStorage(async (storage) => {
    for (const statement of sqlite.schema) storage.sql.exec(statement);
    for (const [table, rows] of Object.entries(sqlite.rows)) {
      for (const row of rows) storage.sql.exec(`INSERT INTO ${table} VALUES (${row.map(() => '?')})`, ...row);
    }
    await expectVersionOne(durableObjectStore(storage));
  }));

test('a write that fails halfway leaves nothing of itself', () =>
  withStorage(async (storage) => {
    const store = durableObjectStore(storage);
    const record = (position) => ({ list: 'events', position, text: `event ${position}` });
    await store.write({ state: 'a', records: [record(0)], keys: [] });
    await expect(
      store.write({ expected: 'a', state: 'b', records: [record(1), record(0)], keys: [] }),
    ).rejects.toThrow();
    expect([await store.state(), await store.read('events', 0, 9, 99)]).toEqual(['a', ['event 0']]);
  }));

test("reading stores nothing, and a delete leaves the object's own tables", () =>
  withStorage(async (storage) => {
    storage.sql.exec('CREATE TABLE mine (id INTEGER)');
    const chat = openConversation({ store: durableObjectStore(storage) });
    await chat.history();
    expect(tablesOf(storage)).toEqual(['mine']);
    await chat.append(chatTurns(1));
    await chat.delete();
    expect(tablesOf(storage)).toEqual(['mine']);
  }));

test('an append and a read touch as many rows in a long log as in a short one', async () => {
  const rowsRead = (turns) =>
    withStorage(async (storage) => {
      await openConversation({ store: durableObjectStore(storage) }).append(chatTurns(turns), { key: 'first' });
      const cursors = [];
      const exec = (...args) => cursors[cursors.push(storage.sql.exec(...args)) - 1];
      const store = durableObjectStore({ sql: { exec }, transactionSync: (run) => storage.transactionSync(run) });
      const chat = openConversation({ store });
      await chat.append(chatTurns(1), { key: 'second' });
      await chat.history({ from: 10, to: 20 });
      return cursors.reduce((sum, cursor) => sum + cursor.rowsRead, 0);
    });
  expect(await rowsRead(2000)).toBe(await rowsRead(20));
});
