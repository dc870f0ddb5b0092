import { Hono } from 'hono';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { createApp } from '../../src/worker/index.ts';
import { call, KEY, post } from './call.ts';

const hello = [{ role: 'user', content: 'Hello' }];
const guarded = createApp()
  .routes.filter(({ path }) => !['/health', '/openapi.json'].includes(path))
  .map(({ method, path }) => [method === 'ALL' ? 'POST' : method, path.replace(/:id|\*/, 'x')]);

afterEach(() => vi.restoreAllMocks());

describe('keys', () => {
  test.each([undefined, '', ' , '])('with CONTEXTFOLD_KEYS %j no route is served, and each says why', async (keys) => {
    for (const [method, path] of guarded) {
      const response = await call(`http://localhost${path}`, { method }, { CONTEXTFOLD_KEYS: keys });
      expect([path, response.status]).toEqual([path, 503]);
      expect((await response.json()).error.message).toContain('wrangler secret put CONTEXTFOLD_KEYS');
    }
  });

  test.each(['', 'wrong', KEY.slice(0, -1), `${KEY},${KEY}`])('no route takes the key %j', async (key) => {
    for (const [method, path] of guarded) {
      const headers = { 'x-contextfold-key': key, authorization: `Bearer ${KEY}`, 'x-api-key': KEY };
      expect([path, (await call(path, { method, headers })).status]).toEqual([path, 401]);
    }
  });

  test('any key of the list is taken', async () => {
    expect((await post('/v1/count', hello, {}, { CONTEXTFOLD_KEYS: `old, ${KEY}\n` })).status).toBe(200);
  });

  test('the health route needs none', async () => {
    expect(await (await createApp().request('/health')).json()).toEqual({ ok: true });
  });
});

describe('CORS', () => {
  const origin = 'https://app.example';
  const allowed = (response) => response.headers.get('access-control-allow-origin');
  const env = { CONTEXTFOLD_CORS_ORIGINS: `https://other.example, ${origin}/` };

  test('is closed by default', async () => {
    expect(allowed(await call('/v1/count', { method: 'OPTIONS', headers: { origin } }))).toBeNull();
    expect(allowed(await post('/v1/count', hello, { origin }))).toBeNull();
  });

  test('opens to the listed origins only, for preflights without a key and for errors too', async () => {
    const headers = { origin, 'x-contextfold-key': '', 'access-control-request-headers': 'x-contextfold-key' };
    const preflight = await call('/v1/count', { method: 'OPTIONS', headers }, env);
    expect([preflight.status, allowed(preflight)]).toEqual([204, origin]);
    expect(preflight.headers.get('access-control-allow-headers')).toBe('x-contextfold-key');
    expect(allowed(await post('/v1/compact', hello, { origin }, env))).toBe(origin);
    expect(allowed(await post('/v1/compact', '{', { origin }, env))).toBe(origin);
    expect(allowed(await post('/v1/compact', hello, { origin: `${origin}.org` }, env))).toBeNull();
  });
});

test('the rate limiter is asked with a digest of the key, and its refusal says when to return', async () => {
  const limit = vi.fn(async () => ({ success: false }));
  const response = await post('/v1/count', hello, {}, { CONTEXTFOLD_RATE_LIMITER: { limit } });
  expect([response.status, response.headers.get('retry-after')]).toEqual([429, '60']);
  expect(limit).toHaveBeenCalledExactlyOnceWith({ key: expect.stringMatching(/^[\da-f]{64}$/) });
});

test('the log holds sizes, savings and codes, and nothing that was sent', async () => {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  const limit = () => Promise.reject(new Error('failed on\n    at SECRET'));
  await post('/v1/compact?goal=SECRET', [{ role: 'user', content: 'SECRET' }]);
  await post('/v1/compact?SECRET=1', hello);
  await post('/v1/recall?query=SECRET', '{SECRET');
  await post('/v1/conversations/SECRET/messages', hello, { 'x-contextfold-key': 'SECRET' });
  const failed = await post('/gemini/SECRET?key=SECRET', hello, {}, { CONTEXTFOLD_RATE_LIMITER: { limit } });
  expect(log.mock.calls.map(([line]) => JSON.parse(line))).toMatchObject([
    { route: '/v1/compact', status: 200, bytes: 36, tokensBefore: expect.any(Number), fits: true },
    { status: 400, code: 'invalid_option' },
    { route: '/v1/recall', code: 'invalid_json' },
    { route: '/v1/conversations/:id/messages', code: 'unauthorized' },
    { route: '/gemini/*', status: 500, code: 'internal' },
  ]);
  expect(`${log.mock.calls} ${await failed.text()}`).not.toMatch(new RegExp(`SECRET|${KEY}`));
});

describe('mounted in another app', () => {
  const init = { method: 'POST', body: JSON.stringify(hello) };

  test("it guards its own routes and leaves the host's alone", async () => {
    const host = new Hono().route('/', createApp()).get('/v1/orders', (c) => c.text('mine'));
    expect(await (await host.request('/v1/orders')).text()).toBe('mine');
    expect((await host.request('/v1/count', init)).status).toBe(503);
  });

  test("it works under a prefix, with the host's own sign-in", async () => {
    const host = new Hono().route('/fold', createApp({ authenticate: (c) => c.req.header('x-user') }));
    expect((await host.request('/fold/v1/count', { ...init, headers: { 'x-user': 'u1' } })).status).toBe(200);
    expect((await host.request('/fold/v1/count', init)).status).toBe(401);
    expect((await (await host.request('/fold/openapi.json')).json()).servers).toEqual([{ url: '/fold' }]);
  });
});
