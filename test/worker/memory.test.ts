import { setTimeout } from 'node:timers/promises';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import sample from '../../examples/conversation.json' with { type: 'json' };
import { memoryStore } from '../../src/conversation/index.ts';
import { claims } from '../../src/worker/claims.ts';
import { conversationApp } from '../../src/worker/conversations/object.ts';
import { startProvider, upstreamsAt } from '../adapters/provider/server.ts';
import { call, post } from './call.ts';

const MIB = 2 ** 20;
const ENV = { CONTEXTFOLD_KEYS: 'a,b' };
const encoder = new TextEncoder();
const IMAGE = encoder.encode(
  `{"role":"user","content":[{"type":"image","source":{"type":"base64","data":"${'A'.repeat(MIB)}"}}]},`,
);

/** Starts to upload a history of this many images, and holds its end back until `finish` is called. */
function upload(key, images, isDeclared) {
  const [head, tail] = ['{"messages":[', '{"role":"user","content":"Go on."}]}'].map((text) => encoder.encode(text));
  const chunks = [head, ...Array(images).fill(IMAGE)];
  const headers = { 'x-contextfold-key': key };
  if (isDeclared) headers['content-length'] = `${head.length + images * IMAGE.length + tail.length}`;
  let finish: () => void;
  const finished = new Promise<void>((resolve) => {
    finish = resolve;
  });
  const body = new ReadableStream({
    async pull(controller) {
      if (chunks.length) return controller.enqueue(chunks.shift());
      await finished;
      controller.enqueue(tail);
      controller.close();
    },
  });
  const status = call('/v1/count', { method: 'POST', body, headers, duplex: 'half' }, ENV).then(
    (reply) => reply.status,
  );
  return { status, finish, isRead: () => !chunks.length };
}

const claimed = () => [...claims].reduce((sum, { bytes }) => sum + bytes, 0) / MIB;
const until = (condition) => vi.waitFor(() => expect(condition()).toBe(true), 10_000);

afterEach(() => {
  vi.restoreAllMocks();
  expect(claims.size).toBe(0);
});

test.each([true, false])('a slow upload holds only what it has sent (length declared: %s)', async (isDeclared) => {
  const slow = upload('a', 3, isDeclared);
  await until(slow.isRead);
  const other = upload('b', 60, isDeclared);
  other.finish();
  expect(await other.status).toBe(200);
  expect(claimed()).toBeLessThan(3.5);
  slow.finish();
  expect(await slow.status).toBe(200);
});

test("one key's large bodies take turns, and leave memory for another key", async () => {
  const uploads = [upload('a', 60, true), upload('a', 60, true), upload('a', 60, false)];
  await until(() => uploads.some(({ isRead }) => isRead()));
  await setTimeout(100);
  expect(claimed()).toBeLessThanOrEqual(80);
  const other = upload('b', 3, false);
  other.finish();
  expect(await other.status).toBe(200);
  for (const { finish } of uploads) finish();
  expect(await Promise.all(uploads.map(({ status }) => status))).toEqual([200, 200, 200]);
});

test('an upload that stalls is given up', async () => {
  const stalled = upload('a', 1, true);
  await until(stalled.isRead);
  await setTimeout(50);
  const { now } = Date;
  vi.spyOn(Date, 'now').mockImplementation(() => now() + 31_000);
  expect(await stalled.status).toBe(409);
});

test('a claim whose request was dropped lapses', async () => {
  claims.add({ caller: 'gone', bytes: 96 * MIB, expected: 0, renewedAt: Date.now() - 7900 });
  const next = upload('a', 1, true);
  next.finish();
  expect(await next.status).toBe(200);
});

test('a reply holds its memory until it has been read or given up', async () => {
  const request = { messages: [{ role: 'user', content: 'word '.repeat(100_000) }] };
  for (const end of [(reply) => reply.text(), (reply) => reply.body.cancel()]) {
    const reply = await post('/v1/compact', request);
    expect(claimed()).toBeGreaterThan(0.4);
    await end(reply);
    expect(claimed()).toBe(0);
  }
});

test('a body that was compressed while it waited can still be sent again', async () => {
  const provider = await startProvider();
  onTestFinished(provider.close);
  const pressure = { caller: 'other', bytes: 50 * MIB, expected: 0, renewedAt: Infinity };
  const sentWith = async (isUnderPressure) => {
    if (isUnderPressure) claims.add(pressure);
    provider.reset({ window: 2200 });
    const headers = { 'x-api-key': `${isUnderPressure}` };
    const reply = await post('/anthropic/v1/messages?budget=50000', sample, headers, upstreamsAt(provider.url));
    const held = claimed() - Number(isUnderPressure) * 50;
    await reply.text();
    claims.delete(pressure);
    expect([reply.status, reply.headers.get('x-contextfold-recovered')]).toEqual([200, 'overflow']);
    return { held, texts: provider.seen.map(({ text }) => text) };
  };
  const [atEase, underPressure] = [await sentWith(false), await sentWith(true)];
  expect(underPressure.texts).toEqual(atEase.texts);
  expect(underPressure.held).toBeLessThan(atEase.held / 2);
});

test('a client that hangs up before its reply has begun leaves no claim', async () => {
  const provider = await startProvider();
  onTestFinished(provider.close);
  const client = new AbortController();
  provider.answer = (response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': thinking\n\n');
    setTimeout(100).then(() => client.abort());
  };
  const init = { method: 'POST', body: JSON.stringify(sample), signal: client.signal };
  await call('/anthropic/v1/messages?budget=50000', init, upstreamsAt(provider.url));
  expect(claimed()).toBe(0);
});

test("a stored conversation's reply that nobody will read leaves no claim", async () => {
  const app = conversationApp(memoryStore());
  const fetch = (url, init) => app.fetch(new Request(url, init), {});
  const env = { CONVERSATIONS: { getByName: () => ({ fetch }) } };
  const messages = [{ role: 'user', content: 'word '.repeat(100_000) }];
  await (await post('/v1/conversations/c/messages', messages, {}, env)).text();
  for (const init of [{ method: 'HEAD' }, { signal: AbortSignal.abort() }]) {
    await call('/v1/conversations/c', init, env);
    await vi.waitFor(() => expect(claimed()).toBe(0));
  }
});
