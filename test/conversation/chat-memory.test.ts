import { expect, test } from 'vitest';
import { memoryStore, openConversation } from '../../src/conversation/index.ts';
import { allEvents, chatTurns, essay, SUMMARY } from './histories.ts';

const TOLD = 'The bakery on Rua Nova sells cardamom buns until noon.';
const ASKED = { role: 'user', content: 'Which bakery had the cardamom buns?' };
const REPLY = { role: 'assistant', content: 'The one on Rua Nova.' };

async function afterSummary(options = {}) {
  const chat = openConversation({ store: memoryStore(), budget: 3000, summariser: () => SUMMARY, ...options });
  const aside = [
    { role: 'user', content: `Any tips? ${essay(98, 8)}` },
    { role: 'assistant', content: `${TOLD}\n\n${essay(99, 6)}` },
  ];
  await chat.append([...chatTurns(3), ...aside, ...chatTurns(40, 3)]);
  await chat.compact();
  expect(JSON.stringify((await chat.view()).body)).not.toContain(TOLD);
  return chat;
}

test('a removed turn that bears on a new message is quoted after it, once, and later views extend that one', async () => {
  const chat = await afterSummary();
  await chat.append([ASKED]);
  const [first, again] = await Promise.all([chat.prepare(), chat.prepare()]);
  expect(first).toMatchObject({ fits: true, recalled: expect.arrayContaining([7]), compactions: [] });
  expect(first.body.messages.at(-1).content).toMatch(new RegExp(`^Which bakery.*\nm7 assistant[^:]*: ${TOLD}`, 's'));
  expect(again).toEqual(first);
  expect((await allEvents(chat)).filter(({ type }) => type === 'message/recall')).toHaveLength(1);
  expect((await chat.history()).at(-1)).toEqual(ASKED);

  await chat.append([REPLY, ASKED]);
  expect((await chat.prepare()).body.messages).toEqual([...first.body.messages, REPLY, ASKED]);
});

test.each([
  ['small talk', 'Thanks, that helps a lot!', {}],
  ['a caller who turned it off', ASKED.content, { recall: false }],
])('nothing comes back for %s', async (_, content, options) => {
  const chat = await afterSummary(options);
  await chat.append([{ role: 'user', content }]);
  expect((await chat.prepare()).body.messages.at(-1).content).toBe(content);
});

test('quotes leave at a compaction and with their message, and an undo and an import bring them back', async () => {
  const chat = await afterSummary();
  const { index } = await chat.append([ASKED]);
  await chat.prepare();
  await chat.append([REPLY, ...chatTurns(8, 50)]);
  const before = await chat.view();
  expect(await chat.compact()).toMatchObject({ compacted: true });
  expect((await chat.view()).recalled).toEqual([]);
  await chat.undo();
  expect(await chat.view()).toEqual(before);

  const copy = openConversation({ store: memoryStore() });
  await copy.importLog(await allEvents(chat));
  expect(await copy.view()).toEqual(before);

  await chat.rewind(index);
  await chat.append([{ role: 'user', content: 'Goodbye.' }]);
  expect((await chat.view()).body.messages.at(-1).content).toBe('Goodbye.');
});

test('however long the history, each quote is labelled with the reference that recalls its message', async () => {
  const chat = openConversation({ store: memoryStore(), budget: 2000 });
  for (let round = 0; round < 30; round++) {
    const rule = [{ role: 'user', content: `Never mention harbour ${round} to me.` }, REPLY];
    await chat.append([...chatTurns(10, 20 * round), ...rule, ...chatTurns(10, 20 * round + 10)]);
    await chat.compact({ summariser: () => SUMMARY });
  }
  await chat.append([{ role: 'user', content: 'What is known about topic 77?' }]);
  const text = (await chat.prepare({ summariser: () => SUMMARY })).body.messages
    .map(({ content }) => content)
    .join('\n');
  const quotes = [...text.matchAll(/^(m\d+) user: (.*)$/gm)];
  expect(quotes.map(([, , words]) => words)).toEqual(
    expect.arrayContaining([expect.stringMatching(/^Never/), expect.stringContaining('topic 77')]),
  );
  for (const [, reference, words] of quotes) expect((await chat.recall(reference)).text).toBe(words);
});

test('a question brings a compaction forward when its quotes would not fit', async () => {
  const chat = await afterSummary({ threshold: 1 });
  await chat.append([...chatTurns(6, 50), ASKED]);
  const { tokens } = await chat.view();
  const prepared = await chat.prepare({ budget: tokens + 5 });
  expect(prepared).toMatchObject({ fits: true, recalled: expect.arrayContaining([7]) });
  expect(prepared.compactions).toHaveLength(1);
});
