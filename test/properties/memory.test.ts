import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, it } from 'vitest';
import { readTranscript } from '../../src/formats/read.ts';
import { compact } from '../../src/index.ts';
import { JsonBody } from '../../src/json/body.ts';
import { clearItemCache } from '../../src/json/item-cache.ts';
import { exchange, times, user } from '../support/conversation.ts';
import { render } from '../support/render.ts';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

async function countAlive(references) {
  // A weak reference holds its target until the running task ends.
  await new Promise((resolve) => setImmediate(resolve));
  collectGarbage();
  return references.filter((reference) => reference.deref()).length;
}

function history(exchanges) {
  const steps = times(exchanges, (at) =>
    exchange(`t${at}`, 'bash', { command: `make part${at}` }, `built part${at} in time\n`.repeat(40)),
  );
  return render('anthropic', [user('Build every part. Never skip one.'), steps], { bare: true });
}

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
