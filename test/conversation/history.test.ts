import { describe, expect, test } from 'vitest';
import { memoryStore, openConversation } from '../../src/conversation/index.ts';
import { agentTurns, allEvents, chatTurns, essay, exchange, FORMATS, fileText, listOf } from './histories.ts';

const fresh = (options = {}) => openConversation({ store: memoryStore(), budget: 2000, ...options });
const HELLO = [{ role: 'user', content: 'Hello' }];

describe('append', () => {
  test.each(FORMATS)('finds out that the format is %s from messages that come one at a time', async (format) => {
    const chat = fresh();
    const messages = agentTurns(format, 1);
    for (const message of messages) await chat.append({ messages: [message] });
    const view = await chat.view();
    expect([view.format, listOf(view.body)]).toEqual([format, messages]);
  });

  test('keeps request fields until they are replaced or set to null, and logs only changes', async () => {
    const chat = fresh();
    await chat.append({ model: 'gpt-5', temperature: 1, seed: 7, messages: HELLO });
    await chat.append({ model: 'gpt-5', messages: [] });
    await chat.append({ temperature: null, seed: 8, messages: [] });
    expect((await chat.view()).body).toEqual({ model: 'gpt-5', seed: 8, messages: HELLO });
    expect((await allEvents(chat)).filter(({ type }) => type === 'conversation/request')).toHaveLength(2);
  });

  test('lands in call order, and is not reached by later changes to its input or to a view', async () => {
    const chat = fresh();
    const message = { role: 'user', content: '' };
    const appends = ['a', 'b', 'c'].map((content) => chat.append([Object.assign(message, { content })]));
    await Promise.all(appends);
    (await chat.view()).body.messages[0].content = 'changed';
    expect((await chat.history()).map(({ content }) => content)).toEqual(['a', 'b', 'c']);
  });

  test("stores the AI SDK's bytes as the base64 that it also takes", async () => {
    const chat = fresh();
    const images = [new Uint8Array([1, 2, 255]), Buffer.from([1, 2, 255]), new Uint8Array([1, 2, 255]).buffer];
    await chat.append([{ role: 'user', content: images.map((image) => ({ type: 'image', image })) }]);
    expect((await chat.history())[0].content.map(({ image }) => image)).toEqual(['AQL/', 'AQL/', 'AQL/']);
  });

  test.each([
    ['text', 'Hello', 'invalid_request', ''],
    ['a message that is not in a list', HELLO[0], 'invalid_request', 'messages'],
    [
      'a batch with one bad message',
      { messages: [...HELLO, { role: 'robot', content: '' }] },
      'invalid_request',
      'messages[1].role',
    ],
    ['calls in another format', exchange('anthropic', 1), 'conflict', 'format'],
    ['a value that JSON cannot hold', [{ ...HELLO[0], id: 1n }], 'invalid_request', 'messages'],
  ])('refuses %s, and stores none of it', async (_, input, code, path) => {
    const chat = fresh();
    await chat.append(agentTurns('openai-chat', 1));
    const before = await chat.status();
    await expect(chat.append(input)).rejects.toMatchObject({ code, path });
    expect(await chat.status()).toEqual(before);
  });

  test('refuses a format that the earlier messages are not in', async () => {
    const chat = fresh();
    await chat.append(chatTurns(1));
    await expect(chat.append(exchange('gemini', 1))).rejects.toMatchObject({ code: 'conflict', path: 'format' });
    expect((await chat.view()).body.messages).toEqual(chatTurns(1));
  });
});

describe('undo and rewind', () => {
  async function twiceCompacted() {
    const chat = fresh();
    await chat.append(chatTurns(20));
    await chat.compact();
    await chat.append(chatTurns(20, 20));
    const once = await chat.view();
    await chat.compact();
    return { chat, once };
  }

  test('undo takes compactions back one at a time, and keeps later messages', async () => {
    const { chat, once } = await twiceCompacted();
    await chat.undo();
    expect(await chat.view()).toEqual(once);
    await chat.undo();
    expect((await chat.view()).body.messages).toEqual(chatTurns(40));
    await expect(chat.undo()).rejects.toMatchObject({ code: 'conflict' });
  });

  test('editing a summarised message finds the history before it intact, and the summary gone', async () => {
    const { chat } = await twiceCompacted();
    await chat.rewind(2);
    await chat.append(HELLO);
    expect(await chat.view()).toMatchObject({ body: { messages: [...chatTurns(1), ...HELLO] }, sources: [0, 1, 2] });
    expect((await chat.recall('topic 30 ferry 510')).text).not.toContain('510');
    expect((await allEvents(chat)).filter(({ type }) => type === 'message')).toHaveLength(81);
  });

  test('a rewind keeps the compactions that lie wholly before it', async () => {
    const { chat, once } = await twiceCompacted();
    await chat.rewind(44);
    expect((await chat.view()).body.messages).toEqual(once.body.messages.slice(0, -36));
  });

  test('a rewind never leaves a summary standing for the message that is to be answered', async () => {
    const chat = fresh();
    await chat.append(agentTurns('anthropic', 1, 12));
    await chat.compact();
    const { end } = (await allEvents(chat)).find(({ type }) => type === 'compaction/replace');
    await chat.rewind(end);
    expect((await chat.view()).body.messages).toEqual(await chat.history());
  });

  test('an undo never goes back to a fold of messages that were rewound', async () => {
    const chat = fresh({ budget: 6000 });
    const messages = [...agentTurns('anthropic', 2), ...agentTurns('anthropic', 1, 0, 2)];
    await chat.append(messages);
    expect((await chat.prepare()).compactions).toEqual(['fold']);
    await chat.compact({ budget: 1500 });
    await chat.rewind(21);
    await chat.append([{ role: 'assistant', content: 'Another answer.' }]);
    expect((await chat.status()).compacted).toBe(true);
    await chat.undo();
    expect((await chat.view()).body.messages).toEqual(await chat.history());
  });

  test('a pin does not pass to the message that takes its place', async () => {
    const chat = fresh();
    await chat.append(chatTurns(3));
    for (const index of [1, 2, 4]) await chat.pin(index);
    await chat.unpin(2);
    expect(await chat.rewind(4)).toMatchObject({ length: 4, pins: [1] });
  });

  test.each([
    ['rewind', 81, 'invalid_option'],
    ['rewind', -1, 'invalid_option'],
    ['rewind', undefined, 'invalid_option'],
    ['pin', 80, 'invalid_option'],
  ])('%s(%s) is refused', async (method, argument, code) => {
    const { chat } = await twiceCompacted();
    await expect(chat[method](argument)).rejects.toMatchObject({ code });
  });
});

describe('recall', () => {
  test('returns what was summarised, by reference and by words', async () => {
    const chat = fresh();
    await chat.append(agentTurns('gemini', 8));
    await chat.compact();
    expect((await chat.view()).sources).not.toContain(12);
    expect((await chat.recall('m12')).text).toBe(fileText(100));
    expect((await chat.recall('rate_100_7')).passages[0].message).toBe(12);
    expect(await chat.recall('m9999')).toMatchObject({ found: false });
  });

  test('works on a history too large to read at once', async () => {
    const chat = fresh();
    const image = { role: 'user', content: [{ type: 'image_url', image_url: { url: `data:,${'A'.repeat(9e6)}` } }] };
    await chat.append([...chatTurns(1), image, { role: 'assistant', content: 'The heron is called Wendel.' }, image]);
    await chat.append(chatTurns(1, 1));
    for (const reference of ['m6', 'ref m6']) expect((await chat.recall(reference)).text).toBe(essay(1));
    let [range, next] = ['', 'm0-m6'];
    while (next) {
      const page = await chat.recall(next, { maxTokens: 120 });
      [range, next] = [range + page.passages.map(({ text }) => text).join(''), page.next];
    }
    for (const text of [essay(0), 'Wendel', essay(1)]) expect(range).toContain(text);
    expect((await chat.recall('heron Wendel')).passages[0].message).toBe(3);
    expect((await allEvents(chat)).filter(({ type }) => type === 'message').map(({ message }) => message)).toEqual(
      await chat.history(),
    );
  });
});

describe('a long log', () => {
  test('is paged, a thousand events at a time', async () => {
    const chat = fresh();
    await chat.append(chatTurns(600));
    const first = await chat.log();
    const second = await chat.log({ from: first.next });
    expect([first.events.length, first.next, second.events.length, second.next]).toEqual([1000, 1000, 201, undefined]);
    expect(second.events.at(-1)).toMatchObject({
      seq: 1200,
      type: 'message',
      index: 1199,
      message: { content: essay(599) },
    });
  });

  test('costs a newly opened conversation no more to append to, read or compact than a third of it', async () => {
    async function trafficAfter(rounds) {
      const store = memoryStore();
      const writer = fresh({ store });
      for (let round = 0; round < rounds; round++) {
        await writer.turn(() => writer.append(chatTurns(20, 1000 + round * 20), { key: `k${round}` }));
        await writer.compact();
      }
      let characters = 0;
      const metered =
        (name) =>
        async (...args) => {
          const result = await store[name](...args);
          characters += JSON.stringify([args, result]).length;
          return result;
        };
      const methods = Object.fromEntries(Object.keys(store).map((name) => [name, metered(name)]));
      const traffic = [];
      for (const [method, ...args] of [
        ['append', chatTurns(20), { key: 'new' }],
        ['view'],
        ['log', { from: 5, limit: 20 }],
        ['compact'],
      ]) {
        characters = 0;
        await fresh({ store: methods })[method](...args);
        traffic.push(characters);
      }
      return traffic;
    }
    const [short, long] = [await trafficAfter(20), await trafficAfter(60)];
    for (const [i, characters] of long.entries()) expect(characters / short[i]).toBeLessThan(1.15);
  });
});

test('a conversation that does not exist has an empty history, and nothing else', async () => {
  const chat = fresh();
  expect([await chat.history(), (await chat.status()).exists]).toEqual([[], false]);
  for (const call of ['view', 'prepare', 'compact', 'undo', 'log']) {
    await expect(chat[call]()).rejects.toMatchObject({ code: 'not_found' });
  }
});

test('a view past the limit on reading is refused, and a rewind gets it back', async () => {
  const chat = fresh({ maxReadLength: 10_000 });
  await chat.append(chatTurns(20));
  await expect(chat.view()).rejects.toMatchObject({ code: 'too_large' });
  await chat.rewind(4);
  expect((await chat.view()).body.messages).toEqual(chatTurns(2));
});

test('a wrong option is named', async () => {
  expect(() => openConversation({ budget: 1 })).toThrow(/^store: /);
  expect(() => fresh({ summarizer: () => '' })).toThrow(/^summarizer: no such option/);
  await expect(fresh({ budget: undefined }).compact()).rejects.toMatchObject({
    code: 'invalid_option',
    path: 'budget',
  });
});
