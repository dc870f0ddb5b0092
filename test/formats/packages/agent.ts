// What the tests of each provider's own package share: a server on loopback, and an agent's files.
import { afterAll, beforeAll, expect } from 'vitest';
import { startProvider } from '../../adapters/provider/server.ts';
import { log, sample } from '../../support/texts.ts';

export const STEPS = 24;
export const BUDGET = 14_000;
export const fileText = (path) => sample(log, 50, Number(/\d+/.exec(path)[0]));

export function useProvider() {
  const held = {};
  beforeAll(async () => {
    held.provider = await startProvider();
  });
  afterAll(() => held.provider.close());
  return held;
}

/** Has the provider answer every request with the JSON that `reply` makes of its number. */
export function answerWith(provider, reply) {
  provider.reset({
    answer(response, seen) {
      seen.body = JSON.parse(seen.text);
      response.writeHead(200, { 'content-type': 'application/json' });
      response.end(JSON.stringify(reply(provider.seen.length)));
    },
  });
}

/** The history was cut a few times, and between cuts each request on the wire extended the one before. */
export function expectFewCuts(bodies) {
  const texts = bodies.map(({ messages }) => JSON.stringify(messages).slice(0, -1));
  const cuts = texts.filter((text, i) => i > 0 && !text.startsWith(texts[i - 1])).length;
  expect(cuts).toBeGreaterThan(0);
  expect(cuts).toBeLessThan(bodies.length / 3);
}
