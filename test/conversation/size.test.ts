import { expect, test } from 'vitest';
import { memoryStore, openConversation } from '../../src/conversation/index.ts';
import { exchange, fileText, screenshot } from './histories.ts';

const LIMIT = 1_200_000;
const shot = (n) => exchange('anthropic', n, { tool: 'screenshot', text: [screenshot(50_000, n)] });
const imagesIn = ({ messages }) => messages.flatMap(({ content }, i) => (content[0].content?.[0].source ? i : []));

async function looking(options = {}) {
  const chat = openConversation({ store: memoryStore(), budget: 150_000, maxReadLength: LIMIT, ...options });
  await chat.append([{ role: 'user', content: 'Find the form.' }]);
  return chat;
}

test('a view within its tokens but past its size loses its oldest images, seldom, and says so', async () => {
  const chat = await looking();
  let [before, cuts] = [[], 0];
  for (let n = 0; n < 40; n++) {
    await chat.append(shot(n));
    if (n === 1) await chat.pin(4);
    const { body, fits, compactions } = await chat.prepare();
    expect([fits, JSON.stringify(body).length < LIMIT, body.messages.slice(-2)]).toEqual([true, true, shot(n)]);
    if (compactions.length) cuts++;
    else expect(body.messages.slice(0, before.length)).toEqual(before);
    before = body.messages;
  }
  expect(cuts).toBe(3);
  expect(JSON.stringify(before[2])).toContain('1 image omitted; ref m2');
  expect(imagesIn({ messages: before })[0]).toBe(4);
  expect(await chat.history({ from: 1, to: 3 })).toEqual(shot(0));
});

test.each([
  ['prepare', 'images', shot],
  ['compact', 'images', shot],
  ['prepare', 'text', (n) => exchange('anthropic', n, { text: fileText(n, 1200) })],
])('%s mends a conversation with more %s than can be read at once', async (method, _, step) => {
  const chat = await looking();
  for (let n = 0; n < 30; n++) await chat.append(step(n));
  await expect(chat.view()).rejects.toMatchObject({ code: 'too_large', message: expect.stringContaining(method) });
  expect(await chat[method]()).toMatchObject({ fits: true });
  expect((await chat.view()).body.messages.slice(-2)).toEqual(step(29));
});
