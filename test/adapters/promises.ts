// What every adapter promises. `connect(options)` gives a route through the adapter, which collects `reports`.
import { describe, expect, test } from 'vitest';
import { run, TASK } from './agents.ts';
import { sizeOf } from './provider/refusal.ts';

const budget = 6000;
const NO_DROP_BLOCK = { type: 'between_tools' };
const recoveries = (route) => route.reports.flatMap((report) => report.recovered ?? []);

export function adapterPromises(provider, connect, { claude, ...others }) {
  const direct = { baseUrl: () => provider.url };
  const kinds = Object.entries({ claude, ...others }).flatMap(([name, agent]) => [
    [name, () => agent()],
    [`${name}, streaming`, () => agent({ stream: true })],
  ]);

  describe.each(kinds)('%s', (_, newAgent) => {
    test('a long run stays valid and within budget, with a report for each request', async () => {
      const route = connect({ budget });
      await run(newAgent(), route, 16);
      expect(provider.refusals()).toEqual([]);
      expect(route.reports).toHaveLength(16);
      expect(route.reports.at(-1).tokensBefore).toBeGreaterThan(budget);
      for (const report of route.reports) expect(report.tokensAfter).toBeLessThanOrEqual(budget);
      for (const seen of provider.seen) {
        expect(sizeOf(seen.body)).toBeLessThanOrEqual(budget);
        expect(seen.text).toContain(TASK);
        expect(seen.thinkingDropped).toBe(0);
      }
    });

    test('a prompt that is too long is retried once, and later requests fit at once', async () => {
      provider.window = 6000;
      const route = connect({});
      await run(newAgent(), route, 20);
      expect(provider.refusals()).toEqual([expect.stringMatching(/too long|maximum|exceeds/)]);
      expect(provider.seen).toHaveLength(21);
      expect(recoveries(route)).toEqual(['overflow']);
    });
  });

  describe('bound thinking', () => {
    async function joinMidway(settings, steps = 11) {
      const agent = claude(settings);
      // The fold would have cut before the last of these, so it takes their thinking to be signed for its output.
      await run(agent, direct, 15);
      provider.seen.length = 0;
      const route = connect({ counter: 'o200k', budget: 8000 });
      await run(agent, route, steps);
      return route;
    }

    test('thinking since the last cut is kept, and is valid without drop_block', async () => {
      await run(claude({ thinking: NO_DROP_BLOCK }), connect({ budget: 12_000 }), 20);
      expect(provider.refusals()).toEqual([]);
      expect(provider.seen.slice(14).some((seen) => seen.thinkingKept > 1)).toBe(true);
    });

    test('after a join, drop_block spares every request a failure', async () => {
      await joinMidway({});
      expect(provider.refusals()).toEqual([]);
      expect(provider.seen[0].thinkingDropped).toBeGreaterThan(0);
    });

    test('drop_block is also sent when thinking is left to the model, if it thinks by default', async () => {
      const route = connect({});
      for (const model of ['claude-opus-5-5', 'claude-haiku-4-5']) await claude({ model, thinking: null })(route);
      expect(provider.refusals()).toEqual([]);
      expect(provider.seen.map(({ body }) => body.thinking)).toEqual([
        { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } },
        undefined,
      ]);
    });

    test.each([
      ['a kind of thinking that rules out drop_block', { thinking: NO_DROP_BLOCK }],
      ['the same, streaming', { thinking: NO_DROP_BLOCK, stream: true }],
    ])('after a join with %s, only the first request fails first', async (_, settings) => {
      const route = await joinMidway(settings);
      expect(provider.seen.map((seen) => Boolean(seen.refusal))).toEqual([true, ...Array(11).fill(false)]);
      expect(recoveries(route)).toEqual(['thinking']);
      expect(provider.seen.slice(2).some((seen) => seen.thinkingKept > 1)).toBe(true);
    });

    test('a model behind an alias, which is not known to bind, recovers too', async () => {
      const route = await joinMidway({ model: 'house-model' });
      expect(provider.refusals().length).toBeGreaterThan(0);
      expect(provider.refusals().length).toBeLessThanOrEqual(2);
      expect(route.reports).toHaveLength(11);
    });

    test('a host that does not know drop_block is asked only once', async () => {
      provider.knowsDropBlock = false;
      const route = await joinMidway({ model: 'claude-sonnet-5-5' });
      expect(provider.refusals()).toEqual([expect.stringContaining('Extra inputs')]);
      expect(recoveries(route)).toEqual(['drop-block']);
    });

    test('a system prompt that changes each time does not make each request fail first', async () => {
      let clock = 0;
      await run(
        claude({ thinking: NO_DROP_BLOCK, system: () => `It is ${clock++} o'clock.` }),
        connect({ budget }),
        14,
      );
      expect(provider.refusals()).toHaveLength(2);
    });

    test('the one retry after an overflow does not trip over thinking', async () => {
      provider.window = 6000;
      await run(claude({ thinking: NO_DROP_BLOCK }), connect({}), 20);
      expect(provider.refusals()).toEqual([expect.stringContaining('too long')]);
    });
  });

  test('on request, the system text and the ends of this request and the last get cache markers', async () => {
    await run(claude({ system: () => 'Be brief.' }), connect({ cacheMarkers: '1h' }), 4);
    const { system, messages } = provider.seen.at(-1).body;
    const lifetimes = [system, ...messages.map(({ content }) => content)].map(
      (blocks) => blocks.at(-1).cache_control?.ttl ?? '',
    );
    expect(lifetimes).toEqual(['1h', '', '', '', '', '1h', '', '1h']);
    expect([provider.refusals(), provider.seen.at(-1).thinkingKept]).toEqual([[], 3]);
  });

  test("one conversation's overflow does not shrink another", async () => {
    const route = connect({});
    provider.window = 4000;
    await run(claude(), route, 9);
    expect(recoveries(route)).toEqual(['overflow']);
    provider.window = Infinity;
    await run(claude(), route, 12);
    expect(route.reports.at(-1).tokensAfter).toBe(route.reports.at(-1).tokensBefore);
  });

  test('a refusal that persists reaches the caller after one retry', async () => {
    const agent = claude();
    await run(agent, direct, 8);
    provider.reset({ window: 100 });
    await expect(agent(connect({}))).rejects.toThrow('prompt is too long');
    expect(provider.seen).toHaveLength(2);
  });

  test('a request that cannot shrink is not sent twice', async () => {
    provider.window = 10;
    await expect(claude()(connect({}))).rejects.toThrow('prompt is too long');
    expect(provider.seen).toHaveLength(1);
  });
}
