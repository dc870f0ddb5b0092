// The estimates, held against what a provider with a prompt cache bills when the same conversation is sent both ways.
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { modelFor } from '../../src/models/model.ts';
import { inputTokensOf } from '../../src/models/prices.ts';
import { createApp } from '../../src/worker/app.ts';
import { inputWithoutCompaction } from '../../src/worker/stats/estimate.ts';
import { addToDay, sumOf } from '../../src/worker/stats/figures.ts';
import { sampleConversation } from '../../web/playground/sample.ts';
import { startProvider, upstreamsAt } from '../adapters/provider/server.ts';
import { sharedStart, tokensOf } from '../support/prompt-cache.ts';
import { requestsOf } from '../support/wire.ts';
import { answerWith, MODEL } from './stats-traffic.ts';

const provider = await startProvider();
afterAll(provider.close);

async function totalOf(options, caches) {
  const rows = [];
  const stats = { add: async (_, row) => rows.push(row) };
  const app = createApp({ authenticate: () => 'anyone', stats, log() {} });
  let previous = null;
  provider.answer = (response, seen) => {
    const body = JSON.parse(seen.text);
    const [all, read] = [tokensOf(body), previous ? sharedStart(previous, body).tokens : 0];
    previous = body;
    const cached = { input_tokens: 0, cache_read_input_tokens: read, cache_creation_input_tokens: all - read };
    answerWith({ ...(caches ? cached : { input_tokens: all }), output_tokens: 20 })(response, seen);
  };
  const requests = requestsOf({ ...sampleConversation(10), model: MODEL });
  for (const request of requests) {
    const init = { method: 'POST', body: JSON.stringify(request) };
    await (await app.request(`/anthropic/v1/messages?${options}`, init, upstreamsAt(provider.url))).text();
  }
  await expect.poll(() => rows.length).toBe(requests.length);
  return sumOf(rows);
}

test.each([true, false])('each estimate is near the bill of sending it the other way; cache: %s', async (caches) => {
  const compacted = await totalOf('budget=25000', caches);
  const observed = await totalOf('budget=25000&observe', caches);
  expect(Math.min(compacted.cuts, observed.cuts)).toBeGreaterThan(1);
  const ratios = [compacted.estimatedDollars / observed.dollars, observed.estimatedDollars / compacted.dollars];
  for (const ratio of ratios) expect(Math.abs(ratio - 1)).toBeLessThan(0.15);
});

test('the estimate without compaction never passes the window, nor falls below what was sent', () => {
  const model = modelFor(MODEL, 'anthropic', { window: 200_000 });
  const part = fc.nat(50_000);
  const usage = fc.record({
    uncached: fc.integer({ min: 1, max: 50_000 }),
    cacheRead: part,
    cacheWrite: part,
    longCacheWrite: part,
  });
  const counts = fc.record({
    tokensAfter: fc.integer({ min: 1, max: 200_000 }),
    removed: fc.nat(2e6),
    cut: fc.boolean(),
  });
  const property = fc.property(usage, counts, (billed, { tokensAfter, removed, cut }) => {
    const estimate = inputWithoutCompaction(billed, { tokensBefore: tokensAfter + removed, tokensAfter, cut }, model);
    expect(Math.round(inputTokensOf(estimate))).toBeLessThanOrEqual(200_000);
    expect(Math.round(inputTokensOf(estimate))).toBeGreaterThanOrEqual(inputTokensOf(billed));
  });
  fc.assert(property, { seed: 15, numRuns: 500 });
});

test('a day has a bounded number of rows, however many models its requests name', () => {
  const rows = [];
  for (let i = 0; i < 500; i++) addToDay(rows, { day: '2026-01-01', model: `m${i}`, observed: false, requests: 1 });
  expect([rows.length, rows.at(-1).model, sumOf(rows).requests]).toEqual([101, 'other', 500]);
});
