import { once } from 'node:events';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, test } from 'vitest';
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
