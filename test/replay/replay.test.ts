import { describe, expect, it } from 'vitest';
import { compactWith } from '../../src/fold/compact.ts';
import { countRequest } from '../../src/index.ts';
import { lastRequestOf, replay, replayOptionsFor } from '../../src/replay/replay.ts';
import { replayAtEachBudget, sweepOf } from '../../src/replay/sweep.ts';
import { summaryReserve } from '../../src/summaries/size.ts';
import { o200k } from '../../src/tokens/o200k.ts';
import { sampleConversation } from '../../web/playground/sample.ts';

describe.each([
  ['a budget that needs cuts', { budget: 9000 }],
  ['a budget that nothing fits', { budget: 900 }],
  ['pins and a late start', { budget: 12_000, pins: [4], since: 21 }],
  ['exact counts', { budget: 8000, counter: 'o200k' }],
] as const)('with %s', (_name, options) => {
  it('reports what compacting each request by itself gives', () => {
    const sample = sampleConversation(4);
    const { steps, totals } = replay(sample, { ...options, recall: false });
    expect(steps.map((step) => step.messages)).toEqual(
      [...sample.messages.keys()].filter((i) => i % 2 === 0).map((i) => i + 1),
    );
    expect(totals.cuts).toBeGreaterThan(0);

    let previous = [];
    for (const step of steps.filter(({ messages }) => messages > (options.since ?? 0))) {
      const request = { ...sample, messages: sample.messages.slice(0, step.messages) };
      const { body, report } = compactWith(
        o200k,
        request,
        { ...options, everyRequest: true, recall: false },
        { leavesRoom: true },
      );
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
  expect(replay(messages, { budget: 1000, modelInfo: { cacheRead: 1, cacheWrite: 2 } }).totals).toMatchObject({
    requests: 2,
    cuts: 0,
    billBefore: bill,
    billAfter: bill,
  });
});

const turns = (count, repeats = 30) =>
  Array.from({ length: count }, (_, i) => ({
    role: i % 2 ? 'assistant' : 'user',
    content: `Turn ${i}. `.repeat(repeats),
  }));
const SYSTEM = 'Be brief. '.repeat(100);
const MARKER = { cache_control: { type: 'ephemeral' } };
const HOUR = { cache_control: { type: 'ephemeral', ttl: '1h' } };
const forClaude = (onSystem, onLast, model = 'claude-opus-5-5') => ({
  model,
  system: [{ type: 'text', text: SYSTEM, ...onSystem }],
  messages: [...turns(40), { role: 'user', content: [{ type: 'text', text: 'Go on.', ...onLast }] }],
});

/** The first cut, the request before it, and what the cut was billed. */
function firstCut({ steps }) {
  const at = steps.findIndex((step) => step.cut);
  return { step: steps[at], previous: steps[at - 1], bill: steps[at].billAfter - steps[at - 1].billAfter };
}
const expectNear = (actual, expected) => expect(Math.abs(actual - expected)).toBeLessThanOrEqual(1);

describe('prices', () => {
  it.each([
    ['claude-opus-5', MARKER, 5, 0.1, 1.25],
    ['claude-opus-5-5', HOUR, 4, 0.05, 2],
    ['claude-fable-5-1', {}, 10, 0.025, 1.25],
  ])("come from %s and its markers' lifetime", (model, marker, price, read, write) => {
    const { steps, totals } = replay(forClaude({}, marker, model), {});
    const reads = steps.slice(0, -1).reduce((sum, step) => sum + step.tokensBefore, 0);
    expectNear(totals.billBefore, reads * read + steps.at(-1).tokensBefore * write);
    expect(totals.dollarsBefore).toBeCloseTo((totals.billBefore * price) / 1e6, 9);
  });

  it('are not in money for a model without a list price', () =>
    expect(replay({ model: 'my-own', messages: turns(5) }, {}).totals).not.toHaveProperty('dollarsBefore'));

  it('are those of plain input for a history that Claude is not asked to cache', () => {
    const request = forClaude(MARKER, {});
    const [before, last] = replay(request, {}).steps.slice(-2);
    const system = countRequest({ ...request, messages: [] }).total;
    expectNear(last.billBefore - before.billBefore, system * 0.05 + last.tokensBefore - system);
  });
});

describe('after a cut, the system text', () => {
  it.each([
    ['is read from the cache where Claude has a marker on it', MARKER, true],
    ['is written again where it has none', {}, false],
  ])('%s', (_, onSystem, isKept) => {
    const request = forClaude(onSystem, MARKER);
    const { step, bill } = firstCut(replay(request, { budget: 4000 }));
    const kept = isKept ? countRequest({ ...request, messages: [] }).total : 0;
    expectNear(bill, kept * 0.05 + (step.tokensAfter - kept) * 1.25);
  });

  it('is read from the cache of a provider that keeps any prefix', () => {
    const system = { role: 'system', content: SYSTEM };
    const { step, bill } = firstCut(replay({ model: 'gpt-5', messages: [system, ...turns(41)] }, { budget: 2000 }));
    const kept = countRequest([system]).total;
    expectNear(bill, kept * 0.1 + step.tokensAfter - kept);
  });
});

it('charges nothing for a cut that changed nothing', () => {
  const messages = [...'abcde'].map((content, i) => ({ role: i % 2 ? 'assistant' : 'user', content }));
  for (let budget = 1; budget < 30; budget++) {
    const { totals } = replay(messages, { budget });
    expect([totals.cuts, totals.billAfter]).toEqual([0, totals.billBefore]);
  }
});

describe('the client alone', () => {
  it('pays for a summary once it has passed its limit, and starts again from that', () => {
    const { steps, totals } = replay(forClaude({}, MARKER), {
      budget: 2500,
      clientLimit: 5000,
      modelInfo: { tokenScale: 1.6 },
    });
    const at = steps.findIndex((step) => step.clientCompacts);
    const [earlier, last, next] = steps.slice(at - 2);
    expect([earlier.tokensAlone <= 5000, last.tokensAlone > 5000]).toEqual([true, true]);
    const fixed = countRequest({ ...forClaude(), messages: [] }).total;
    expect(next.tokensAlone).toBe(fixed + 500 + next.tokensBefore - last.tokensBefore);
    expectNear(next.billBefore - last.billBefore, last.tokensAlone * 0.05 + 500 * 5 + next.tokensAlone * 1.25);
    expect(totals.clientCompactions).toBe(steps.filter((step) => step.clientCompacts).length);
  });

  it("compacts by the provider's count, whichever counter the replay uses", () => {
    const firstAt = (counter) =>
      replay(forClaude({}, MARKER), { budget: 1500, clientLimit: 5000, counter }).steps.findIndex(
        (step) => step.clientCompacts,
      );
    expect(firstAt('model')).toBeGreaterThan(5);
    expect(Math.abs(firstAt('o200k') - firstAt('model'))).toBeLessThanOrEqual(1);
  });

  it("is taken for the maker's own agent, unless its limit is given", () => {
    const limitOf = (model) => replay(turns(3), { model }).clientLimit;
    expect(['claude-opus-5-5', 'claude-haiku-4-5', 'gpt-6-sol'].map(limitOf)).toEqual([367_000, 167_000, 244_800]);
  });

  it('costs the same as with Contextfold where nothing is cut, whatever its limit', () => {
    const { totals } = replay(turns(61), { clientLimit: 3000 });
    expect(totals.billAfter).toBe(totals.billBefore);
  });
});

it.each([
  ['five minutes', MARKER, 5, 1.25],
  ['an hour', HOUR, 60, 2],
])('writes the whole history again after more than %s without a request', (_, marker, minutes, write) => {
  const lastBill = (idleMs) => {
    const times = Array.from({ length: 41 }, (_, i) => (i === 40 ? idleMs : 0));
    const [before, last] = replay(forClaude({}, marker), { times }).steps.slice(-2);
    return (last.billBefore - before.billBefore) / last.tokensBefore;
  };
  expect(lastBill(minutes * 60_000 + 1)).toBeCloseTo(write, 3);
  expect(lastBill(minutes * 60_000)).toBeLessThan(0.2);
});

it('cuts for nothing after a break, and bills the system text that a log leaves out', () => {
  const request = { ...sampleConversation(14), model: 'claude-opus-5-5' };
  const times = request.messages.map((_, i) => (i < 100 ? 0 : 7_200_000));
  const options = replayOptionsFor({ times, cacheLifetime: 'long' });
  const { steps, totals } = replay(request, options);
  expect(steps.find((step) => step.cut).messages).toBe(101);
  const whole = replay(request, { ...options, firstBilledTokens: steps[0].tokensBefore + 10_000 }).totals;
  // Written twice, and read by every other request.
  expectNear(whole.billBefore - totals.billBefore, 10_000 * (2 * 2 + 0.05 * (steps.length - 2)));
});

it('gives the last request as the adapter would send it', () => {
  const [sample, options] = [sampleConversation(4), { budget: 12_000 }];
  const { body, report } = lastRequestOf(sample, options);
  expect(report.tokensAfter).toBe(replay(sample, options).steps.at(-1).tokensAfter);
  expect(Math.abs(countRequest(body).total - report.tokensAfter)).toBeLessThan(10);
  expect(body.tools.at(-1).name).toBe('recall_context');
});

it('prices a summary as a cached request, its output, and the room that it takes', () => {
  const request = forClaude({}, MARKER);
  const { step, previous, bill } = firstCut(replay(request, { budget: 4000, summarise: true }));
  const known = step.tokensAfter * 1.25 + previous.tokensAfter * 0.05 + summaryReserve(4000) * (20 / 4);
  // The rest is the instruction.
  expect(bill - known).toBeGreaterThan(20);
  expect(bill - known).toBeLessThan(1000);
  expect(step.tokensAfter).toBeGreaterThan(summaryReserve(4000));
  expect(step.tokensAfter).toBeLessThanOrEqual(4000);
});

it("bills the first cut of an agent as a full miss, since recall's definition changes its tools", () => {
  const sample = { ...sampleConversation(4), model: 'claude-opus-5', system: forClaude(MARKER).system, ...MARKER };
  const [withTool, without] = [true, false].map((recall) => firstCut(replay(sample, { budget: 12_000, recall })));
  expectNear(withTool.bill, withTool.step.tokensAfter * 1.25);
  expect(without.bill).toBeLessThan(without.step.tokensAfter * 1.25 - 100);
});

describe('a sweep', () => {
  const sweep = (request) => sweepOf([replayAtEachBudget(request, { model: 'claude-opus-5' }).totals]);

  it('recommends a budget that saves, and that is not just the smallest', () => {
    const { rows, recommended } = sweep(turns(601));
    const { totals } = rows.find((row) => row.budget === recommended);
    expect(totals.billAfter).toBeLessThan(0.7 * totals.billBefore);
    expect(recommended).toBeGreaterThan(rows[0].budget);
    expect(rows.at(-2).totals.cuts).toBe(0);
  });

  it('recommends no budget of its own where cutting does not pay', () =>
    expect(sweep(turns(21, 200)).recommended).toBe('auto'));
});
