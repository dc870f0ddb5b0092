// The estimate for one request, where a whole conversation would not show the case.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { estimateOtherWay } from '../../src/billing/live.ts';
import { modelFor } from '../../src/models/model.ts';
import { inputTokensOf } from '../../src/models/prices.ts';

const setup = { fixedTokens: 10_000, keptTokens: 10_000, lifetime: 'short', usualScale: 1 };
const usageOf = (cacheRead, cacheWrite) => ({ uncached: 0, cacheRead, cacheWrite, longCacheWrite: 0, output: 0 });

function estimate(tokensBefore, tokensAfter, usage, { last, cut = false, lastCut = 9, at = 0, ...rest } = {}) {
  const seen = { at, tokensBefore, tokensAfter, cut, lastCut };
  return estimateOtherWay({ model: modelFor('claude-opus-5-5'), setup, seen, usage, observed: false, last, ...rest });
}
const last = estimate(150_000, 50_000, usageOf(49_000, 1000)).standing;

test.each([
  ['reads all but the newest messages', {}, usageOf(150_000, 3000)],
  ['misses the cache too after a break', { at: 301_000 }, usageOf(10_000, 143_000)],
  ['misses it on another model', { model: modelFor('claude-sonnet-5-5') }, usageOf(10_000, 143_000)],
])('at a cut, the client alone %s', (_, how, expected) => {
  const { usages } = estimate(153_000, 30_000, usageOf(10_000, 20_000), { last, cut: true, lastCut: 11, ...how });
  expect(usages).toEqual([expected]);
});

test('a miss that is no cut would have been a miss for the client alone', () =>
  expect(estimate(151_000, 51_000, usageOf(0, 51_000), { last }).usages).toEqual([usageOf(0, 151_000)]));

test("a hit after the lifetime is our summary's doing", () =>
  expect(estimate(151_000, 51_000, usageOf(50_000, 1000), { last, at: 500_000 }).usages).toEqual([
    usageOf(10_000, 141_000),
  ]));

test('a history that is first seen far past the limit is taken as the client would have it by then', () =>
  expect(estimate(400_000, 50_000, usageOf(49_000, 1000)).usages).toEqual([usageOf(15_000 + 33_000 - 1000, 1000)]));

test.each([
  ['a history that it holds itself', [3000, 1000, usageOf(99_000, 1000)], [102_000, 3000]],
  [
    'three readings of the request for its own tools',
    [151_000, 51_000, usageOf(150_000, 3000), { last }],
    [253_000, 3000],
  ],
])('what the provider bills for %s does not multiply the saving', (_, request, expected) => {
  const [usage] = estimate(...request).usages;
  expect([inputTokensOf(usage), usage.cacheWrite].map(Math.round)).toEqual(expected);
});

test('no usage gives a negative or an endless estimate', () => {
  const tokens = fc.oneof(fc.constant(0), fc.nat(500_000));
  const request = fc.record({
    usage: fc.record({ uncached: tokens, cacheRead: tokens, cacheWrite: tokens, longCacheWrite: tokens }),
    after: fc.integer({ min: 1, max: 500_000 }),
    removed: tokens,
    how: fc.record({ lastCut: fc.nat(1), at: fc.nat(600_000), observed: fc.boolean() }),
  });
  const property = fc.property(fc.array(request, { maxLength: 6 }), (requests) => {
    let standing = null;
    for (const { usage, after, removed, how } of requests) {
      const estimated = estimate(after + removed, after, usage, { ...how, last: standing ?? undefined });
      standing = estimated.standing;
      for (const count of estimated.usages.flatMap(Object.values)) expect(count > -1e-6 && count < 1e13).toBe(true);
    }
  });
  fc.assert(property, { seed: 15, numRuns: 500 });
});
