// The proxy as `npm start` serves it: real sockets, through workerd.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { brotliCompressSync, constants, gzipSync } from 'node:zlib';
import { Hono } from 'hono';
import { afterAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { serve } from '../../scripts/serve.ts';
import { createApp } from '../../src/worker/app.ts';
import { anthropicAgent, chatAgent, geminiAgent, responsesAgent } from '../adapters/agents.ts';
import { adapterPromises } from '../adapters/promises.ts';
import { startProvider, upstreamsAt } from '../adapters/provider/server.ts';
import { recallPromises } from '../adapters/recall-promises.ts';

const provider = await startProvider();
const vars = {
  ...upstreamsAt(`${provider.url}/base/`),
  CONTEXTFOLD_KEYS: '',
  CONTEXTFOLD_PROXY_OPTIONS: 'budget=50000',
};
const server = await serve({ port: 0, vars, onOutput: (...streams) => streams.map((stream) => stream.resume()) });
beforeEach(() => provider.reset());
afterAll(async () => {
  await server.stop();
  provider.close();
});

function connect(options) {
  const reports = [];
  const headers = {
    'x-contextfold-key': crypto.randomUUID(),
    'x-contextfold-options': `${new URLSearchParams(options)}`,
  };
  async function watch(input, init) {
    const response = await fetch(input, init);
    const read = (name) => response.headers.get(`x-contextfold-${name}`) ?? undefined;
    const [tokensBefore, tokensAfter] = ['tokens-before', 'tokens-after'].map(read).map(Number);
    reports.push({ tokensBefore, tokensAfter, recovered: read('recovered') });
    return response;
  }
  return { baseUrl: (name) => `${server.url}/${name}`, fetch: watch, headers, reports, needsPings: true };
}

adapterPromises(provider, connect, {
  claude: anthropicAgent,
  chat: chatAgent,
  responses: responsesAgent,
  gemini: geminiAgent,
});

recallPromises(provider, connect, {
  claude: anthropicAgent,
  chat: chatAgent,
  responses: responsesAgent,
  gemini: geminiAgent,
});

const sample = readFileSync(new URL('../../examples/conversation.json', import.meta.url), 'utf8');
const post = (path, init) => fetch(server.url + path, { method: 'POST', body: sample, redirect: 'manual', ...init });
const MESSAGES = '/anthropic/v1/messages';

describe('on the way to the provider', () => {
  test("the provider's headers and query pass, and ours do not", async () => {
    const theirs = { 'x-api-key': 'a', authorization: 'Bearer b', 'x-goog-api-key': 'c', 'anthropic-version': 'd' };
    const ours = { 'x-contextfold-key': 'PRIVATE', cookie: 'PRIVATE=1', 'x-forwarded-host': 'PRIVATE' };
    const response = await post(`${MESSAGES}?beta=true&budget=2000&a=b%20c`, { headers: { ...theirs, ...ours } });
    const [{ url, headers, bytes }] = provider.seen;
    expect(url).toBe('/base/v1/messages?beta=true&a=b%20c');
    expect(headers).toMatchObject({ ...theirs, host: new URL(provider.url).host, 'content-length': `${bytes.length}` });
    expect(JSON.stringify(headers)).not.toMatch(/PRIVATE|x-contextfold|cf-connecting-ip/);
    expect(Number(response.headers.get('x-contextfold-tokens-saved'))).toBeGreaterThan(1000);
    expect(response.headers.get('x-contextfold-fits')).toBe('true');
  });

  test('other endpoints pass untouched, whatever their method and body', async () => {
    const file = Buffer.from([0, 255, 254, 10]);
    const counted = await post(`${MESSAGES}/count_tokens`, { headers: { 'x-contextfold-options': 'budget=2000' } });
    await post('/openai/v1/files', { method: 'PUT', body: file });
    await fetch(`${server.url}/gemini/v1beta/models?model=x`);
    expect(provider.seen).toMatchObject([
      { text: sample },
      { method: 'PUT', bytes: file },
      { method: 'GET', url: '/base/v1beta/models?model=x' },
    ]);
    expect(counted.headers.has('x-contextfold-tokens-saved')).toBe(false);
  });

  test('a body that cannot be read is left for the provider to judge', async () => {
    const body = gzipSync(sample);
    const response = await post(MESSAGES, { body, headers: { 'content-encoding': 'compress' } });
    expect([response.headers.get('x-contextfold-skipped'), provider.seen[0].bytes]).toEqual(['invalid_json', body]);
  });

  test.each([
    ['gzip', gzipSync],
    ['br', (text) => brotliCompressSync(text, { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } })],
  ])('a body in %s is compacted, unless it is damaged', async (encoding, compress) => {
    const send = (body) => post(`${MESSAGES}?budget=2000`, { body, headers: { 'content-encoding': encoding } });
    expect([(await send(compress(sample))).status, (await send(compress(sample).subarray(0, 99))).status]).toEqual([
      200, 400,
    ]);
    expect(
      provider.seen.map(({ headers, text }) => [headers['content-encoding'], text.length < sample.length / 2]),
    ).toEqual([[undefined, true]]);
  });

  test('a body past a limit, or a bad option, goes no further', async () => {
    expect((await post(MESSAGES, { body: '['.repeat(999) })).status).toBe(400);
    expect((await post(`${MESSAGES}?budget=lots`)).status).toBe(400);
    expect(provider.seen).toEqual([]);
  });

  test('no path, header or redirect chooses the upstream', async () => {
    const other = await startProvider();
    const { host } = new URL(other.url);
    for (const path of [`//${host}/x`, `/@${host}/x`, `/${other.url}/x`, '/..%2Fx', `/x?url=${other.url}`]) {
      await post(`/openai${path}`, { headers: { 'x-forwarded-host': host } });
    }
    expect(provider.seen.map(({ url }) => url.slice(0, 6))).toEqual(Array(5).fill('/base/'));
    provider.answer = (response) => response.writeHead(307, { location: other.url }).end();
    expect((await post(MESSAGES)).status).toBe(307);
    expect(other.seen).toEqual([]);
    other.close();
  });

  test('mounted under a prefix, it forwards the same path', async () => {
    const host = new Hono().route('/tools/fold', createApp({ authenticate: () => 'anyone' }));
    await host.request(`/tools/fold${MESSAGES}`, { method: 'POST', body: sample }, vars);
    expect(provider.seen).toMatchObject([{ url: '/base/v1/messages', text: sample }]);
  });
});

describe('on the way back', () => {
  test.each([400, 401, 429, 529])("a %i keeps the provider's body and headers, and is not retried", async (status) => {
    const passed = { 'retry-after': '7', 'x-should-retry': 'true', 'request-id': 'req_1' };
    const held = { 'access-control-allow-origin': '*', 'set-cookie': 'a=b' };
    provider.answer = (response) => response.writeHead(status, { ...passed, ...held }).end('{ "error": 1.0 }');
    const response = await post(MESSAGES);
    expect([response.status, await response.text(), provider.seen.length]).toEqual([status, '{ "error": 1.0 }', 1]);
    expect(Object.fromEntries(response.headers)).toMatchObject(passed);
    expect(Object.keys(held).filter((name) => response.headers.has(name))).toEqual([]);
  });

  test('a reply that the provider compressed unasked is readable', async () => {
    provider.answer = (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('{"ok":1}'));
    expect(await (await post(MESSAGES)).json()).toEqual({ ok: 1 });
  });

  test('each event arrives before the next is written, and hanging up reaches the provider', async () => {
    let upstream = null;
    provider.answer = (response) => {
      upstream = response.writeHead(200, { 'content-type': 'text/event-stream' });
      upstream.write('event: ping\ndata: {}\n\n');
    };
    const reader = (await post(MESSAGES)).body.pipeThrough(new TextDecoderStream()).getReader();
    expect((await reader.read()).value).toBe('event: ping\ndata: {}\n\n');
    upstream.write('event: error\n\n');
    expect((await reader.read()).value).toBe('event: error\n\n');
    const pings = setInterval(() => upstream.write('event: ping\ndata: {}\n\n'), 20);
    await Promise.all([once(upstream, 'close'), reader.cancel()]).finally(() => clearInterval(pings));
  });

  // A local workerd notices a closed socket only when it writes, so this one runs the app in this process.
  test('an abort before the reply starts reaches the provider', async () => {
    const controller = new AbortController();
    const closed = vi.fn();
    provider.answer = (response) => {
      response.on('close', closed);
      controller.abort();
    };
    const init = { method: 'POST', body: sample, signal: controller.signal };
    await createApp({ authenticate: () => 'anyone' }).request(MESSAGES, init, vars);
    await vi.waitFor(() => expect(closed).toHaveBeenCalled());
  });

  test.each([anthropicAgent, chatAgent])('a stream that breaks is an error to the SDK, case %#', async (newAgent) => {
    provider.answer = (response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': open\n\n');
      // A break that overtakes the headers is a connection error instead.
      setTimeout(() => response.destroy(), 300);
    };
    await expect(newAgent({ stream: true })(connect({}))).rejects.toThrow("the provider's stream broke");
  });

  test('a download that breaks never looks complete', async () => {
    const download = (headers) => {
      provider.answer = (response) => response.writeHead(200, headers).write('half', () => response.destroy());
      return fetch(`${server.url}/openai/v1/files/f/content`);
    };
    expect((await download({})).status).toBe(502);
    const read = download({ 'content-length': 8 }).then((response) => response.text());
    await expect(read).rejects.toThrow();
  });

  test('a provider that drops the connection is a 502', async () => {
    provider.answer = (response) => response.destroy();
    const response = await post(MESSAGES);
    expect([response.status, (await response.json()).error.code]).toEqual([502, 'upstream']);
  });
});
