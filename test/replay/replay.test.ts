import { describe, expect, it } from 'vitest';
import { compact, countRequest } from '../../src/index.ts';
import { DEFAULT_PRICES, runningBill } from '../../src/replay/bill.ts';
import { replay } from '../../src/replay/replay.ts';
import { sampleConversation } from '../../web/playground/sample.ts';

it('bills a cached prefix as a read, the rest as a write, and a cut as a miss after the head', () => {
  const requests = [100, 300, 80, 90].map((tokens, index) => ({ tokens, cut: index === 2 }));
  const costs = [100 * 2, 100 * 0.5 + 200 * 2, 20 * 0.5 + 60 * 2, 80 * 0.5 + 10 * 2];
  expect(costs).toEqual([200, 450, 130, 60]);
  expect(runningBill(requests, 20, { read: 0.5, write: 2 })).toEqual([200, 650, 780, 840]);
});

describe.each([
  ['a budget that needs cuts', { budget: 9000 }],
  ['a budget that nothing fits', { budget: 900 }],
  ['pins and a late start', { budget: 12_000, pins: [4], since: 21 }],
  ['exact counts', { budget: 8000, counter: 'o200k' }],
] as const)('with %s', (_name, options) => {
  it('reports what compacting each request by itself gives', () => {
    const sample = sampleConversation(4);
    const { steps, totals } = replay(sample, options, DEFAULT_PRICES);
    expect(steps.map((step) => step.messages)).toEqual(
      [...sample.messages.keys()].filter((i) => i % 2 === 0).map((i) => i + 1),
    );
    expect(totals.cuts).toBeGreaterThan(0);

    let previous = [];
    for (const step of steps.filter(({ messages }) => messages > (options.since ?? 0))) {
      const request = { ...sample, messages: sample.messages.slice(0, step.messages) };
      const { body, report } = compact(request, { ...options, everyRequest: true });
      expect(step).toMatchObject({
        tokensBefore: report.tokensBefore,
        tokensAfter: report.tokensAfter,
        fits: report.fits,
      });
      // The bill counts on a cache hit wherever no cut is reported.
      if (!step.cut) expect(body.messages.slice(0, previous.length)).toEqual(previous);
      previous = body.messages;
    }
  });
});

it('bills both ways alike when nothing is changed, and does not count the closing reply as a request', () => {
  const messages = ['user', 'assistant', 'user', 'assistant'].map((role) => ({ role, content: `I am the ${role}.` }));
  const [first, second] = [1, 3].map((length) => countRequest(messages.slice(0, length)).total);
  const bill = 2 * first + first + 2 * (second - first);
  expect(replay(messages, { budget: 1000 }, { read: 1, write: 2 }).totals).toMatchObject({
    requests: 2,
    cuts: 0,
    billBefore: bill,
    billAfter: bill,
  });
});

it('keeps leading system messages cached across a cut', () => {
  const system = { role: 'system', content: 'Be brief. '.repeat(100) };
  const turns = Array.from({ length: 41 }, (_, i) => ({
    role: i % 2 ? 'assistant' : 'user',
    content: `Turn ${i}. `.repeat(30),
  }));
  const { steps } = replay([system, ...turns], { budget: 2000 }, { read: 0, write: 1 });
  const at = steps.findIndex((step) => step.cut);
  expect(steps[at].billAfter - steps[at - 1].billAfter).toBe(steps[at].tokensAfter - countRequest([system]).total);
});
