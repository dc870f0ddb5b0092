// Stats through the proxy, on both of the servers that keep them.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { serve } from '../../scripts/serve.ts';
import { pricedModel } from '../../src/models/prices.ts';
import { addToDay, dayOf, sumOf } from '../../src/worker/stats/figures.ts';
import { startProvider, upstreamsAt } from '../adapters/provider/server.ts';
import { startServer } from '../cli/start-server.ts';
import { call, post } from './call.ts';
import { answerWith, ask, longRequest, MODEL, statsAt } from './stats-traffic.ts';

const provider = await startProvider();
beforeEach(() => provider.reset({ answer: answerWith() }));
afterAll(provider.close);

async function startWorker(state, { vars }) {
  let output = '';
  const onOutput = (...streams) => streams.map((stream) => stream.on('data', (chunk) => (output += chunk)));
  return { ...(await serve({ port: 0, state, vars, onOutput })), output: () => output };
}

const KEYS = ['whole', 'stream', 'idle', 'observer', 'failing', 'impatient', 'many', 'private'];
const patiently = (read) => expect.poll(read, { timeout: 10_000 });

describe.each([
  ['the Worker', startWorker],
  ['contextfold serve', startServer],
])('%s', (_, start) => {
  const state = mkdtempSync(join(tmpdir(), 'contextfold-stats-'));
  const vars = { ...upstreamsAt(provider.url), CONTEXTFOLD_KEYS: KEYS.join() };
  let server = null;
  beforeAll(async () => {
    server = await start(state, { vars });
  });
  afterAll(async () => {
    await server.stop();
    rmSync(state, { recursive: true });
  });
  const compacted = (key) => patiently(async () => (await statsAt(server.url, key)).compacted);

  test.each(['whole', 'stream'])("bills a %s reply by the provider's usage, and logs it", async (key) => {
    const logged = server.output().length;
    await ask(server.url, { key, body: { ...longRequest(), stream: key === 'stream' } });
    const usage = { inputTokens: 10_000, cacheReadTokens: 9000, cacheWriteTokens: 990, outputTokens: 50 };
    const { prices, cache } = pricedModel(MODEL);
    const dollars = ((10 + 9000 * cache.read + 990 * cache.write) * prices.input + 50 * prices.output) / 1e6;
    await compacted(key).toMatchObject({ requests: 1, ...usage, dollars: expect.closeTo(dollars, 8) });
    const { rows } = await statsAt(server.url, key);
    expect(rows).toMatchObject([{ day: dayOf(Date.now()), model: MODEL, observed: false }]);
    expect(rows[0].estimatedInputTokens).toBeGreaterThan(20_000);
    const line = () =>
      JSON.parse(
        server
          .output()
          .slice(logged)
          .match(/\{.*anthropic.*\}/)[0],
      );
    await patiently(line).toMatchObject({ status: 200, model: MODEL, cut: rows[0].cuts === 1, ...usage });
  });

  test("shows no caller another's figures, and nobody without a key any", async () => {
    expect(await statsAt(server.url, 'idle')).toMatchObject({ rows: [], compacted: { requests: 0 } });
    expect((await statsAt(server.url)).error.code).toBe('unauthorized');
  });

  test('observing sends the very bytes, and records what would have been saved', async () => {
    const body = JSON.stringify(longRequest(), undefined, 1);
    const { headers } = await ask(server.url, { key: 'observer', options: 'budget=12000&observe', body });
    expect(provider.seen.map(({ text }) => text === body)).toEqual([true]);
    expect(headers.get('x-contextfold-observed')).toBe('true');
    await patiently(() => statsAt(server.url, 'observer')).toMatchObject({
      compacted: { requests: 0 },
      observed: { requests: 1, inputTokens: 10_000, estimatedInputTokens: expect.toSatisfy((n) => n > 0 && n < 5000) },
    });
  });

  test('counts a skipped body, a refusal and a recovery', async () => {
    const key = 'failing';
    await ask(server.url, { key, body: '{"messages":' });
    provider.answer = (response) => response.writeHead(529).end('{}');
    await ask(server.url, { key });
    provider.answer = (response) => {
      provider.answer = answerWith();
      response.writeHead(400).end('{"error":{"message":"prompt is too long: 40000 tokens > 20000 maximum"}}');
    };
    await ask(server.url, { key, options: 'budget=500000' });
    await compacted(key).toMatchObject({
      requests: 3,
      skipped: 1,
      withoutUsage: 2,
      refused: 1,
      recoveries: 1,
      inputTokens: 10_000,
    });
  });

  test('bills a stream that the client left halfway, and stops the provider', async () => {
    const closed = vi.fn();
    provider.answer = (response) => {
      const start = { type: 'message_start', message: { content: [], usage: { input_tokens: 77, output_tokens: 1 } } };
      const block = { type: 'content_block_start', index: 0, content_block: { type: 'text', text: 'So' } };
      const delta = { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: ' on' } };
      const write = (event) => response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      [start, block].forEach(write);
      const timer = setInterval(write, 20, delta);
      response.on('close', () => closed(clearInterval(timer)));
    };
    const body = JSON.stringify({ ...longRequest(), stream: true });
    const init = { method: 'POST', headers: { 'x-contextfold-key': 'impatient' }, body };
    const reader = (await fetch(`${server.url}/anthropic/v1/messages`, init)).body.getReader();
    for (let chunks = 0; chunks < 3; chunks++) await reader.read();
    await reader.cancel();
    await patiently(() => closed).toHaveBeenCalled();
    await compacted('impatient').toMatchObject({ requests: 1, inputTokens: 77 });
  });

  test('loses no count among requests at once', async () => {
    const body = { model: MODEL, messages: [{ role: 'user', content: 'Hello' }] };
    await Promise.all(Array.from({ length: 40 }, () => ask(server.url, { key: 'many', body })));
    await compacted('many').toMatchObject({ requests: 40, outputTokens: 2000 });
  });

  test('keeps no text and no key, even text that was sent as the model', async () => {
    const body = { model: 'my PRIVATE words', messages: [{ role: 'user', content: 'PRIVATE' }] };
    await ask(server.url, { key: 'private', body });
    await patiently(() => statsAt(server.url, 'private')).toMatchObject({
      rows: [{ model: 'unknown', withoutPrice: 1 }],
    });
    const files = readdirSync(state, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join();
    expect(stored).toContain(MODEL);
    expect((stored + server.output()).match(/PRIVATE|impatient/)).toBeNull();
  });

  test('keeps the figures over a restart, for the key that replaces the old one', async () => {
    const before = await statsAt(server.url, 'many');
    await server.stop();
    const replaced = { CONTEXTFOLD_KEYS: 'renewed', CONTEXTFOLD_KEY_HISTORY: 'many renewed' };
    server = await start(state, { vars: { ...vars, ...replaced } });
    expect(await statsAt(server.url, 'renewed')).toEqual(before);
  });
});

test('a store that is missing or failing costs no reply, and the route says which', async () => {
  const STATS = { getByName: () => ({ fetch: () => Promise.reject(new Error('down')) }) };
  for (const [bindings, code] of [
    [{}, 'not_configured'],
    [{ STATS }, 'persistence'],
  ]) {
    const env = { ...upstreamsAt(provider.url), ...bindings };
    expect((await post('/anthropic/v1/messages', longRequest(), {}, env)).status).toBe(200);
    expect((await (await call('/v1/stats', {}, env)).json()).error.code).toBe(code);
  }
});

test.each(['0', '367', '1.5', 'week'])('days=%s is refused', async (days) => {
  expect((await (await call(`/v1/stats?days=${days}`)).json()).error).toMatchObject({
    code: 'invalid_option',
    path: 'days',
  });
});

test('a day has a bounded number of rows, however many models its requests name', () => {
  const rows = [];
  for (let i = 0; i < 500; i++) addToDay(rows, { day: '2026-01-01', model: `m${i}`, observed: false, requests: 1 });
  expect([rows.length, rows.at(-1).model, sumOf(rows).requests]).toEqual([101, 'other', 500]);
});
