import { setTimeout } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { post } from './call.ts';

const ENV = { CONTEXTFOLD_OPENAI_URL: 'http://127.0.0.1:9' };

/** Sends a body of this many MiB through the proxy. */
function send(mebibytes, isDeclared = true) {
  const body = JSON.stringify({ padding: 'x'.repeat(mebibytes * 2 ** 20), messages: [] });
  return post('/openai/v1/chat/completions', body, isDeclared ? { 'content-length': `${body.length}` } : {}, ENV);
}

/** Stands in for a provider that answers each request when its entry is called. */
function heldProvider() {
  const held = [];
  vi.stubGlobal('fetch', () => new Promise((resolve) => held.push((reply = new Response('{}')) => resolve(reply))));
  return { held, reached: (count) => vi.waitFor(() => expect(held).toHaveLength(count), 10_000) };
}

afterEach(() => {
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});

test.each([true, false])(
  'large bodies take turns, and small ones pass them (length declared: %s)',
  async (isDeclared) => {
    const { held, reached } = heldProvider();
    const first = send(11, isDeclared);
    await reached(1);
    const [second, small] = [send(11, isDeclared), send(1, isDeclared)];
    await reached(2);
    await setTimeout(300);
    expect(held).toHaveLength(2);
    held[1]();
    expect((await small).status).toBe(200);
    // A failure gives its room back too.
    held[0](Promise.reject(new Error('down')));
    await reached(3);
    held[2]();
    expect([(await first).status, (await second).status]).toEqual([502, 200]);
  },
);

test('a request that never ends does not hold its room for ever', async () => {
  const { held, reached } = heldProvider();
  const stuck = send(11);
  await reached(1);
  const { now } = Date;
  vi.spyOn(Date, 'now').mockImplementation(() => now() + 50_000);
  const next = send(11);
  await reached(2);
  for (const answer of held) answer();
  expect([(await stuck).status, (await next).status]).toEqual([200, 200]);
});
