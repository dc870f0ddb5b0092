import { once } from 'node:events';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createParser } from 'eventsource-parser';
import { afterAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { statsIn } from '../../src/cli/server/stats-files.ts';
import { startProvider, upstreamsAt } from '../adapters/provider/server.ts';
import { answerWith, ask, longRequest } from '../worker/stats-traffic.ts';
import { startServer } from './start-server.ts';

const scratch = mkdtempSync(join(tmpdir(), 'contextfold-serve-'));
const newFolder = () => mkdtempSync(join(scratch, 'state-'));
const provider = await startProvider();
const server = await startServer(newFolder(), {
  vars: { ...upstreamsAt(provider.url), CONTEXTFOLD_PROXY_OPTIONS: 'budget=900000&pinTools=a' },
  args: ['--budget', '12k', '--upstream', `mine=${provider.url}/mine`],
});
const { url } = server;
beforeEach(() => provider.reset({ answer: answerWith() }));
afterAll(async () => {
  await server.stop();
  provider.close();
  rmSync(scratch, { recursive: true });
});

/** `fetch` does not let a caller set these headers. */
async function statusWith(path, headers) {
  const [response] = await once(request(url + path, { headers }).end(), 'response');
  return response.resume().statusCode;
}

test('flags override the environment, and name upstreams', async () => {
  const init = { method: 'POST', body: JSON.stringify(longRequest()) };
  const { headers } = await fetch(`${url}/upstreams/mine/v1/messages`, init);
  expect(provider.seen[0].url).toBe('/mine/v1/messages');
  expect(Number(headers.get('x-contextfold-tokens-after'))).toBeLessThanOrEqual(12_000);
});

test.each([
  [{ origin: url }, 200],
  [{ origin: 'https://site.example' }, 401],
  [{ 'sec-fetch-site': 'cross-site' }, 401],
  [{ host: 'site.example' }, 401],
])("other sites' pages are kept from the stats and the proxy: %j", async (headers, status) => {
  expect([await statusWith('/v1/stats', headers), await statusWith('/openai/v1/models', headers)]).toEqual([
    status,
    status,
  ]);
});

test('a WebSocket handshake gets its 426', async () => {
  expect(await statusWith('/openai/v1/responses', { connection: 'Upgrade', upgrade: 'websocket' })).toBe(426);
});

test.each([
  ['/', "connect-src 'none'"],
  ['/worker.js', "connect-src 'none'"],
  ['/stats', "connect-src 'self'"],
  ['/chat/', 'connect-src http: https:'],
])('%s is served with its own policy alone', async (path, policy) => {
  const { status, headers } = await fetch(url + path);
  expect([status, headers.get('content-security-policy').match(/connect-src[^;]*/g)]).toEqual([200, [policy]]);
});

test.each(['/_headers', '/..%2F..%2Fpackage.json', '/v1/nothing'])('%s is not found', async (path) => {
  expect((await (await fetch(url + path)).json()).error.code).toBe('not_found');
});

test('a download that breaks at once is not taken for a whole one', async () => {
  provider.answer = (response) => response.writeHead(200).write('half', () => response.destroy());
  await expect(
    fetch(`${url}/openai/v1/audio/speech`, { method: 'POST' }).then((response) => response.text()),
  ).rejects.toThrow();
  expect(server.errors()).toBe('');
});

test('hanging up before the reply begins reaches the provider', async () => {
  const controller = new AbortController();
  const closed = new Promise((resolve) => {
    provider.answer = (response) => {
      response.on('close', () => resolve('closed'));
      controller.abort();
    };
  });
  const init = { method: 'POST', body: JSON.stringify(longRequest()), signal: controller.signal };
  await expect(fetch(`${url}/anthropic/v1/messages`, init)).rejects.toThrow();
  expect(await closed).toBe('closed');
  provider.answer = answerWith();
  expect((await ask(url)).status).toBe(200);
});

test.each([
  ['between events', ''],
  ['after the name of an event', 'event: ping\n'],
  ['before the blank line', 'event: ping\ndata: {}\n'],
  ['inside a line', 'event: ping\ndata: {"ty'],
])('a stream that breaks %s ends with an error event, and no stack trace', async (_, last) => {
  const start = { type: 'message_start', message: { content: [], usage: { input_tokens: 5, output_tokens: 1 } } };
  const block = { type: 'content_block_start', index: 0, content_block: { type: 'text', text: 'So' } };
  const events = [start, block].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
  let breakOff = null;
  provider.answer = (response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(events + last);
    breakOff = () => response.destroy();
  };
  const logged = server.output().length;
  const init = { method: 'POST', body: JSON.stringify({ ...longRequest(), stream: true }) };
  const response = await fetch(`${url}/anthropic/v1/messages`, init);
  breakOff();
  const received = [];
  createParser({ onEvent: ({ event, data }) => received.push([event, JSON.parse(data)]) }).feed(await response.text());
  expect(received[0][0]).toBe('message_start');
  expect(received.at(-1)).toMatchObject(['error', { error: { code: 'upstream' } }]);
  await expect.poll(() => server.output().slice(logged)).toContain('"code":"upstream"');
  expect(server.errors()).toBe('');
});

test.each([
  ['before its body', '/anthropic/v1/messages', 0],
  ['inside its body', '/anthropic/v1/messages', 10],
  ['right after its body', '/anthropic/v1/messages', Number.POSITIVE_INFINITY],
  ['right after an upload', '/openai/v1/files', Number.POSITIVE_INFINITY],
])('a client that hangs up %s sends the provider nothing in its place', async (_, path, sent) => {
  const body = JSON.stringify({ model: 'claude-opus-5', messages: [{ role: 'user', content: 'Hello' }] });
  const head = `POST ${path} HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-length: ${body.length}\r\n\r\n`;
  const linesOf = () => server.output().split('\n').length;
  const expected = linesOf() + 10;
  for (let i = 0; i < 10; i++) {
    await once(
      connect(new URL(url).port, '127.0.0.1')
        .end(head + body.slice(0, sent))
        .resume(),
      'close',
    );
  }
  await expect.poll(linesOf).toBe(expected);
  expect(provider.seen.filter(({ text }) => text !== body)).toEqual([]);
  expect(server.errors()).toBe('');
});

test('with keys it listens on every address, and still wants one', async () => {
  const open = await startServer(newFolder(), {
    args: ['--host', '0.0.0.0'],
    vars: { CONTEXTFOLD_NAMED_KEYS: 'ci=k1' },
  });
  onTestFinished(() => open.stop());
  const stats = `http://127.0.0.1:${new URL(open.url).port}/v1/stats`;
  const replies = [await fetch(stats), await fetch(stats, { headers: { 'x-contextfold-key': 'k1' } })];
  expect([new URL(open.url).hostname, ...replies.map(({ status }) => status)]).toEqual(['0.0.0.0', 401, 200]);
});

test.each([
  [{ args: ['--host', '0.0.0.0'] }, /^2: contextfold: --host: other machines could reach 0.0.0.0/],
  [{ args: ['--host', '::'], vars: { CONTEXTFOLD_KEYS: ' , ' } }, /^2: contextfold: --host: other machines/],
  [{ args: ['--host', ''] }, /^2: contextfold: --host/],
  [{ args: ['--model-alias', 'team=cluade-9'] }, /^1: contextfold: CONTEXTFOLD_MODEL_ALIASES: .* not a known model/],
  [{ vars: { CONTEXTFOLD_NAMED_KEYS: 'c2VjcmV0==' } }, /^1: contextfold: CONTEXTFOLD_NAMED_KEYS: entry 1 is not of/],
  [{ vars: { CONTEXTFOLD_NAMED_KEYS: 'a=1', CONTEXTFOLD_OPERATORS: 'b' } }, /^1: contextfold: CONTEXTFOLD_OPERATORS/],
  [{ args: ['--port', new URL(url).port] }, /^1: contextfold: port \d+ is in use.*\n$/],
  [{ args: ['--port', 'http'] }, /^2: contextfold: --port: expected a number/],
  [{ args: ['--keep', '7'] }, /^2: contextfold: --keep: /],
  [{ args: ['--upstream', 'mine'] }, /^1: contextfold: CONTEXTFOLD_UPSTREAMS: expected text/],
  [{ vars: { CONTEXTFOLD_PROXY_OPTIONS: 'bugdet=5' } }, /^1: contextfold: CONTEXTFOLD_PROXY_OPTIONS: bugdet/],
])('a mistake stops it at start-up: %j', async (how, message) => {
  await expect(startServer(newFolder(), how)).rejects.toThrow(message);
});

test('the stats files pass over a line that broke off, and drop a day after a year', async () => {
  const folder = newFolder();
  const store = statsIn(folder);
  const add = (day) => store.add('caller', { day, model: 'm', observed: false, requests: 1 });
  for (const day of ['2025-01-01', '2026-01-01', '2026-06-01']) await add(day);
  appendFileSync(join(folder, 'caller/2026-06-01.jsonl'), '\n{"day":"2026-');
  await add('2026-06-01');
  expect(await store.read('caller', '2020-01-01')).toMatchObject([
    { day: '2026-01-01', requests: 1 },
    { day: '2026-06-01', requests: 2 },
  ]);
});
