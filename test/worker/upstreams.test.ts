import { afterAll, beforeEach, expect, test } from 'vitest';
import { startProvider } from '../adapters/provider/server.ts';
import { call, post } from './call.ts';
import { longRequest } from './stats-traffic.ts';

const [gateway, local] = await Promise.all([startProvider(), startProvider()]);
beforeEach(() => [gateway, local].map((provider) => provider.reset()));
afterAll(() => [gateway, local].map((provider) => provider.close()));

const entries = [`gateway=${gateway.url}/api/?api-version=1,2`, `my-local=${local.url}`];
const env = { CONTEXTFOLD_UPSTREAMS: entries.join(' ') };

test.each([
  entries.join(' '),
  entries.join(','),
  `${entries.join(', ')},`,
  `\n  ${entries.join('\r\n  ')}\n`,
  entries.map((entry) => entry.replace('=', ' = ')).join('\n'),
])('each name reaches its own server, and is compacted; list %#', async (CONTEXTFOLD_UPSTREAMS) => {
  const settings = { CONTEXTFOLD_UPSTREAMS };
  const { headers } = await post('/upstreams/gateway/v1/messages?budget=12000&beta=true', longRequest(), {}, settings);
  await call('/upstreams/my-local/api/tags', {}, settings);
  expect([...gateway.seen, ...local.seen].map(({ url }) => url)).toEqual([
    '/api/v1/messages?api-version=1,2&beta=true',
    '/api/tags',
  ]);
  expect(Number(headers.get('x-contextfold-tokens-after'))).toBeLessThanOrEqual(12_000);
});

test('a name that is not configured reaches nothing, and neither does a caller with no key', async () => {
  for (const name of ['other', 'constructor', encodeURIComponent(local.url)]) {
    expect((await call(`/upstreams/${name}/v1/models`, {}, env)).status).toBe(404);
  }
  expect((await call('/upstreams/my-local/v1/models', { headers: { 'x-contextfold-key': '' } }, env)).status).toBe(401);
  expect([...gateway.seen, ...local.seen]).toEqual([]);
});

test.each([
  [local.url, 'expected text such as'],
  [{ a: local.url }, 'expected text such as'],
  [`a=${new URL(local.url).host}`, 'CONTEXTFOLD_UPSTREAMS.a: expected an http or https URL'],
  [`a=${local.url} a=${gateway.url}`, '"a" is named twice'],
  [`a=${local.url.replace('//', '//me:PRIVATE@')}`, 'cannot hold a password'],
])('a bad setting is named, and never quoted; case %#', async (CONTEXTFOLD_UPSTREAMS, message) => {
  const { error } = await (await call('/upstreams/a/v1/models', {}, { CONTEXTFOLD_UPSTREAMS })).json();
  expect(error).toMatchObject({ code: 'not_configured', message: expect.stringContaining(message) });
  expect(error.message).not.toContain('PRIVATE');
});

test('a WebSocket is refused with the status that makes Codex use HTTP at once', async () => {
  const response = await call('/upstreams/my-local/v1/responses', { headers: { upgrade: 'WebSocket' } }, env);
  expect([response.status, local.seen]).toEqual([426, []]);
});
