// The saving that is reported, held against the true one: a conversation is sent both ways to a provider that bills it.
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { replay } from '../../src/replay/replay.ts';
import { billShare } from '../../src/replay/totals.ts';
import { sampleConversation } from '../../web/playground/sample.ts';
import { startProvider } from '../adapters/provider/server.ts';
import { billAt, direct, MODEL, play, proxied, START, TOKEN_SCALE } from './simulation.ts';

const provider = await startProvider();
beforeAll(() => vi.useFakeTimers({ toFake: ['Date'] }));
afterAll(() => {
  vi.useRealTimers();
  provider.close();
});

const POINTS = 0.05;

/** An agent that sends a request every 20 seconds, but for a break of two hours after every `stretch` requests. */
function conversation({ ttl, stretch = 1000, rounds = 14 }) {
  const sample = sampleConversation(rounds);
  const marker = ttl && { cache_control: { type: 'ephemeral', ttl } };
  const system = [{ type: 'text', text: 'Work with care, and test what you change. '.repeat(300), ...marker }];
  const times = sample.messages.map((_, i) => START + 10_000 * i + 7_200_000 * Math.floor(i / (2 * stretch)));
  return { request: { ...sample, model: MODEL, system, ...marker }, times };
}

async function billOf(send, recording, ttl, limit) {
  provider.reset();
  const total = billAt(provider, ttl);
  await play(send, recording, limit);
  return total.bill;
}

describe.each([
  ['a client that compacts by itself', { ttl: '1h', budget: 35_000, limit: 60_000 }],
  ['a client that never reaches its limit', { ttl: '5m', budget: 35_000, limit: 367_000 }],
  ['breaks in which the cache expires', { ttl: '1h', stretch: 9, budget: 45_000, limit: 367_000 }],
  ['breaks, and a client that compacts', { ttl: '5m', stretch: 13, budget: 35_000, limit: 90_000 }],
  ['the automatic budget, which cuts after a break', { ttl: '1h', stretch: 50, budget: 'auto', limit: 367_000 }],
  ['cuts that cost more than they save', { ttl: '1h', rounds: 6, budget: 20_000, limit: 367_000 }],
])('with %s', (_, { budget, limit, ...shape }) => {
  const recording = conversation(shape);
  const options = `budget=${budget}&clientLimit=${limit}&modelInfo.tokenScale=${TOKEN_SCALE}`;
  let [trueShare, figures] = [0, undefined];
  beforeAll(async () => {
    const proxy = proxied(provider, options);
    const alone = await billOf(direct(provider), recording, shape.ttl, limit);
    trueShare = (await billOf(proxy.send, recording, shape.ttl, limit)) / alone;
    figures = proxy.figures();
  }, 60_000);

  test('the stats are within five points of the true saving', () => {
    expect(figures.cuts).toBeGreaterThan(0);
    expect(Math.abs(figures.dollars / figures.estimatedDollars - trueShare)).toBeLessThan(POINTS);
  });

  test('so is a replay', () => {
    // A replay has no usage to go by. At limits this small, a count that errs high would move the client's compactions.
    const modelInfo = { tokenScale: TOKEN_SCALE };
    const { totals } = replay(recording.request, { budget, clientLimit: limit, times: recording.times, modelInfo });
    expect(totals.clientCompactions > 0).toBe(limit < 367_000);
    expect(Math.abs(billShare(totals) - trueShare)).toBeLessThan(POINTS);
  });

  // An observed client that compacts by itself starts a new history, where a compacted one would have gone on.
  if (limit < 367_000) return;
  test('so is what observing says would be saved', async () => {
    const proxy = proxied(provider, `${options}&observe`);
    await billOf(proxy.send, recording, shape.ttl, limit);
    const { dollars, estimatedDollars } = proxy.figures();
    expect(Math.abs(estimatedDollars / dollars - trueShare)).toBeLessThan(POINTS);
  });
});

test.each([
  ['summaries are written', 'budget=30000&summarise', '1h', '1h'],
  ['nothing is cached', 'budget=25000', undefined, undefined],
  ['the cache markers are ours', 'budget=25000&cacheMarkers=5m', '5m', undefined],
])('the stats are true where %s', async (_, options, ttl, clientTtl) => {
  const recording = conversation({ rounds: 8, ttl: clientTtl });
  const proxy = proxied(provider, options);
  const alone = await billOf(direct(provider), recording, clientTtl, 367_000);
  const trueShare = (await billOf(proxy.send, recording, ttl, 367_000)) / alone;
  const { dollars, estimatedDollars, summaries } = proxy.figures();
  expect([Math.abs(trueShare - 1) > 2 * POINTS, summaries > 0]).toEqual([true, options.includes('summarise')]);
  expect(Math.abs(dollars / estimatedDollars - trueShare)).toBeLessThan(POINTS);
});

test('nothing is said to be saved or lost where nothing was changed', async () => {
  const proxy = proxied(provider, 'budget=900000&disable=exact-repeats,terminal-noise');
  await billOf(proxy.send, conversation({ ttl: '5m', stretch: 5, rounds: 3 }), '5m', 367_000);
  const { dollars, estimatedDollars } = proxy.figures();
  expect(dollars).toBeGreaterThan(0);
  expect(estimatedDollars).toBeCloseTo(dollars, 9);
});
