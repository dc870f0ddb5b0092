import { afterEach, describe, expect, it, vi } from 'vitest';
import { clearCache } from '../../src/fold/cache.ts';
import { cut } from '../../src/fold/cut.ts';
import { compact, countRequest } from '../../src/index.ts';
import { assistant, exchange, times, user } from '../support/conversation.ts';
import { brokenPromises } from '../support/promises.ts';
import { render } from '../support/render.ts';
import { prose, sample, source } from '../support/texts.ts';
import { requestsOf } from '../support/wire.ts';
import { chat, cold, extendsRequest, upTo, work } from './work.ts';

vi.mock('../../src/fold/cut.ts', { spy: true });
afterEach(() => vi.clearAllMocks());

/** What each request of a conversation is compacted to, and whether it is reported as a cut. */
function play(request, options) {
  clearCache();
  return requestsOf(request).map((each) => {
    const { body, report } = compact(each, options);
    return { each, body, report, isCut: report.cuts.at(-1) === each.messages.length };
  });
}

const unreported = (sent) =>
  sent.filter(({ body, isCut }, at) => at && !isCut && !extendsRequest(body, sent[at - 1].body));

describe('cutAt', () => {
  const request = work(30);
  const options = { budget: 500_000, cutAt: [21, 41] };

  it('cuts requests that fit, at those points only, and later ones extend them', () => {
    const sent = play(request, options);
    const cuts = sent.filter(({ isCut }) => isCut);
    expect(cuts.map(({ each }) => each.messages.length)).toEqual([21, 41]);
    for (const { report } of cuts) expect(report.tokensAfter).toBeLessThan(0.6 * report.tokensBefore);
    expect(unreported(sent)).toEqual([]);
    expect(brokenPromises('anthropic', request, options, compact(request, options))).toEqual([]);
  });

  it('takes a count in the middle of an exchange for the request that ends it', () =>
    expect(cold(request, { ...options, cutAt: [20] }).report.cuts).toEqual([21]));

  it('leaves a request alone until it reaches the point', () => {
    const early = upTo(request, 19);
    expect(compact(early, options).body).toBe(early);
  });

  it('is heeded when it names a request that is in the cache', () => {
    compact(request, { budget: 500_000 });
    expect(compact(request, options).report.cuts).toEqual([21, 41]);
  });
});

it("never lets a chat's quotes undo a cut that removed little", () => {
  const told = times(20, (at) => [
    user(`Tell me of island${at}.`),
    assistant(`${sample(prose, 12, at)} It is island${at}.`),
  ]);
  const asked = times(40, (at) => [user(`What did you say of island${at % 20}?`), assistant('As I said.')]);
  const sent = play(render('openai-chat', [told, asked]), { budget: 500_000, cutAt: [39] }).slice(19);
  expect(sent.some(({ report }) => report.recalled.length)).toBe(true);
  expect(sent.filter(({ report }) => report.tokensAfter >= report.tokensBefore)).toHaveLength(0);
  expect(unreported(sent)).toHaveLength(0);
});

describe("'auto'", () => {
  const long = (model) => work(260, { model, lines: 40 });
  const firstCut = (model) => cold(long(model), { budget: 'auto' }).report.cuts[0];

  it('cuts far below the window, never under 120,000 tokens, and later where reads are cheaper', () => {
    const [dear, cheap] = ['claude-opus-5', 'claude-fable-5-2'].map(firstCut);
    const sizeAt = (count) => countRequest(upTo(long('claude-opus-5'), count)).total;
    expect(sizeAt(dear)).toBeGreaterThan(120_000);
    expect(cheap).toBeGreaterThan(dear);
    expect(sizeAt(cheap)).toBeLessThan(250_000);
  });

  it('announces each cut in nextCut, and makes no other change', () => {
    const sent = play(long('claude-opus-5'), { budget: 'auto' });
    const share = ({ report }) => report.tokensAfter / report.nextCut;
    const cuts = [...sent.keys()].filter((at) => sent[at].isCut);
    expect(cuts.length).toBeGreaterThan(0);
    for (const at of cuts) {
      expect(share(sent[at - 1])).toBeGreaterThan(0.95);
      expect(share(sent[at])).toBeLessThan(0.5);
    }
    expect(unreported(sent)).toEqual([]);
  });

  it('changes nothing when its output is compacted again', () => {
    for (const { body } of play(long('claude-opus-5'), { budget: 'auto' }).filter((_, at) => at % 13 === 0))
      expect(compact(body, { budget: 'auto' }).body).toBe(body);
  });

  it('keeps a long document of the person whole while the window has room', () => {
    const paste = sample(prose, 9000);
    const reads = times(200, (at) => exchange(`c${at}`, 'read', { path: `${at}.ts` }, sample(source, 60, at)));
    const turns = [user('Hello.'), assistant('Hello.'), user(paste), assistant('Read.'), user('Apply it.'), reads];
    const { body, report } = compact(render('anthropic', turns, { model: 'claude-opus-5' }), { budget: 'auto' });
    expect(report.cuts).not.toEqual([]);
    expect(JSON.stringify(body)).toContain(paste);
  });

  it('does not count repeated results, which arrive as references', () => {
    const polls = times(200, (at) => exchange(`c${at}`, 'status', {}, sample(source, 100)));
    const { report } = compact(render('openai-chat', [user('Wait.'), polls], { model: 'gpt-6-sol' }), {
      budget: 'auto',
    });
    expect(report.tokensBefore).toBeGreaterThan(200_000);
    expect(report.cuts).toEqual([]);
  });
});

it.each(['auto', '90%', 300_000])("keeps every request under the client's limit with a budget of %s", (budget) => {
  const sizes = play(work(80), { budget, clientLimit: 50_000 }).map(({ report }) => report.tokensAfter);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(40_000);
  expect(Math.max(...sizes)).toBeGreaterThan(30_000);
});

describe.each([
  ['an agent', work(150, { lines: 20 }), 8000],
  ['a chat', chat(300), 3000],
])('a request of %s that is not in the cache', (_, request, budget) => {
  it('makes few of the cuts, and gives what the cache would', () => {
    const sent = play(request, { budget });
    expect(sent.filter(({ isCut }) => isCut).length).toBeGreaterThan(12);
    expect(unreported(sent)).toEqual([]);
    const samples = sent.slice(sent.length / 2).filter((_, at) => at % 7 === 0);
    cut.mockClear();
    for (const { each, body, report } of samples) expect(cold(each, { budget })).toEqual({ body, report });
    expect(cut.mock.calls.length / samples.length).toBeGreaterThanOrEqual(1);
    expect(cut.mock.calls.length / samples.length).toBeLessThan(3.5);
  });
});

it("is not moved by a block that the host adds to each request's last message", () => {
  const request = work(90, { lines: 20 });
  const reminder = { type: 'text', text: `<system-reminder>${sample(prose, 12)}</system-reminder>` };
  const cutsOf = (messages) => cold({ ...request, messages }, { budget: 8000 }).report.cuts;
  for (const { messages } of requestsOf(request).slice(20)) {
    const last = messages.at(-1);
    expect(cutsOf(messages.with(-1, { ...last, content: [...last.content, reminder] }))).toEqual(cutsOf(messages));
  }
});
