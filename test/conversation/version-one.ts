// The files under fixtures/v1 are one conversation as version 1 stored it. Never regenerate them: they stand for what
// users already have. It holds every type of event, and ends in a compaction that a crash left open.
import { expect } from 'vitest';
import { openConversation } from '../../src/conversation/index.ts';
import expected from './fixtures/v1/expected.json';
import log from './fixtures/v1/log.json';
import { allEvents, chatTurns } from './histories.ts';

export async function expectVersionOne(store) {
  const chat = openConversation({ store, budget: 1500 });
  expect(await allEvents(chat)).toEqual(log.events);
  expect(await chat.history()).toEqual(expected.history);
  expect(await chat.view()).toMatchObject(expected.view);
  expect(await chat.status()).toMatchObject({ pins: [2], compaction: { abandoned: true } });
  expect(await chat.append(expected.history.slice(0, 4), { key: 'first' })).toMatchObject({ duplicate: true });

  await chat.append(chatTurns(10));
  expect(await chat.compact()).toMatchObject({ compacted: true });
  while ((await chat.status()).compacted) await chat.undo();
  expect((await chat.view()).sources).toEqual([...Array(expected.history.length + 20).keys()]);
}
