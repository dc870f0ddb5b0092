import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, it } from 'vitest';
import { readTranscript } from '../../src/formats/read.ts';
import { compact } from '../../src/index.ts';
import { JsonBody } from '../../src/json/body.ts';
import { clearItemCache } from '../../src/json/item-cache.ts';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

async function countAlive(references) {
  // A weak reference holds its target until the running task ends.
  await new Promise((resolve) => setImmediate(resolve));
  collectGarbage();
  return references.filter((reference) => reference.deref()).length;
}

const exchange = (at) => [
  {
    role: 'assistant',
    content: [{ type: 'tool_use', id: `t${at}`, name: 'bash', input: { command: `make part${at}` } }],
  },
  {
    role: 'user',
    content: [{ type: 'tool_result', tool_use_id: `t${at}`, content: `built part${at} in time\n`.repeat(40) }],
  },
];
const history = (exchanges) => [
  { role: 'user', content: 'Build every part. Never skip one.' },
  ...Array.from({ length: exchanges }, (_, at) => exchange(at)).flat(),
];

it('holds no earlier request of a conversation in the cache', async () => {
  let cuts = 0;
  const requests = Array.from({ length: 40 }, (_, at) => {
    const messages = history(at + 1);
    cuts = compact({ messages }, { budget: 2000, format: 'anthropic' }).report.cuts.length;
    return new WeakRef(messages[0]);
  });
  expect(cuts).toBeGreaterThan(3);
  expect(await countAlive(requests.slice(0, -1))).toBe(0);
});

it('lets go of what was read from a body when the item cache is emptied', async () => {
  const request = JsonBody.of(JSON.stringify({ messages: history(3) })).parse('caller');
  const read = readTranscript(request).messages.map((message) => new WeakRef(message));
  expect(await countAlive(read)).toBeGreaterThan(0);
  clearItemCache();
  expect(await countAlive(read)).toBe(0);
  expect(request.messages).toHaveLength(7);
});
