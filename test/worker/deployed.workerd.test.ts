// The entry and the bindings of wrangler.toml, as they are deployed.
import { env, SELF } from 'cloudflare:test';
import { expect, test } from 'vitest';

const messages = [{ role: 'user', content: 'Hello' }];
const send = (path, key, body) =>
  SELF.fetch(`http://localhost${path}`, {
    method: body ? 'POST' : 'GET',
    body: JSON.stringify(body),
    headers: key ? { 'x-contextfold-key': key } : {},
  });

test('a request that claims to be local still needs a key', async () => {
  expect((await send('/v1/count', undefined, messages)).status).toBe(401);
  expect((await send('/v1/count', 'test-key-a', messages)).status).toBe(200);
});

test('each key sees only its own conversations', async () => {
  expect((await send('/v1/conversations/own/messages', 'test-key-a', { messages })).ok).toBe(true);
  expect((await send('/v1/conversations/own', 'test-key-a')).status).toBe(200);
  expect((await send('/v1/conversations/own', 'test-key-b')).status).toBe(404);
});

test('the rate limiter is bound, takes a burst, and has an end', async () => {
  const ask = async () => (await env.CONTEXTFOLD_RATE_LIMITER.limit({ key: 'burst' })).success;
  let taken = 0;
  // The count starts again each minute, which can happen once in here.
  while (taken <= 12_000 && (await ask())) taken++;
  expect(taken).toBeGreaterThanOrEqual(6000);
  expect(taken).toBeLessThanOrEqual(12_000);
});
