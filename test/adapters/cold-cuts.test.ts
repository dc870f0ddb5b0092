import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { compactingFetch } from '../../src/adapters/fetch.ts';
import { extendsRequest, upTo, work } from '../fold/work.ts';
import { prose, sample } from '../support/texts.ts';

const MINUTE = 60_000;
const request = work(70);
const READ = { name: 'read', description: 'Reads a file.', input_schema: { type: 'object' } };
const marked = (ttl) => ({ cache_control: { type: 'ephemeral', ttl } });

beforeEach(() => vi.useFakeTimers({ toFake: ['Date'] }));
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

/** An adapter, as a function that sends a request after a pause and gives what went out, with its report. */
function adapter(options = {}, path = 'messages') {
  const last = {};
  const send = compactingFetch({
    budget: 'auto',
    ...options,
    onReport: (report) => Object.assign(last, { report }),
    async fetch(...sent) {
      last.body = await new Request(...sent).json();
      return Response.json({ content: [], choices: [] });
    },
  });
  return async (body, minutes = 0) => {
    vi.advanceTimersByTime(minutes * MINUTE);
    await (await send(`http://127.0.0.1/v1/${path}`, { method: 'POST', body: JSON.stringify(body) })).text();
    return { ...last };
  };
}

async function isCutAfter(minutes, first, second = first, { count = 121, options, path, of = request } = {}) {
  const send = adapter(options, path);
  await send({ ...upTo(of, count), ...first });
  return (await send({ ...upTo(of, count + 2), ...second }, minutes)).report.cut;
}

describe('a cut at a cold cache', () => {
  it.each([
    [true, 6, marked('5m')],
    [false, 5.2, marked('5m')],
    [false, 59, marked('1h')],
    [true, 61, marked('1h')],
    [false, 30, {}],
    [true, 61, {}],
  ])('is %s after %d minutes with %j', async (isCut, minutes, fields) =>
    expect(await isCutAfter(minutes, fields)).toBe(isCut),
  );

  it('goes by the markers that the adapter adds', async () =>
    expect(await isCutAfter(6, {}, {}, { options: { cacheMarkers: '5m' } })).toBe(true));

  it('goes by the lifetime that the entry was written with', async () =>
    expect(await isCutAfter(10, marked('1h'), marked('5m'))).toBe(false));

  it.each([
    ['gpt-6-sol', 23, false],
    ['gpt-6-sol', 25, true],
    ['deepseek-v4', 100, false],
  ])('on %s after %d hours is %s', async (model, hours, isCut) => {
    const of = work(70, { format: 'openai-chat', model, lines: 80 });
    expect(await isCutAfter(60 * hours, {}, {}, { of, path: 'chat/completions' })).toBe(isCut);
  });

  it('comes at a change of model, but not of its spelling', async () => {
    expect(await isCutAfter(0, {}, { model: 'claude-fable-5-2' })).toBe(true);
    expect(await isCutAfter(0, {}, { model: 'anthropic/claude-opus-5' })).toBe(false);
  });

  it('does not come on the way back to a model whose cache is still warm', async () => {
    const send = adapter();
    await send(upTo(request, 101));
    for (let count = 107; count <= 121; count += 2) await send({ ...upTo(request, count), model: 'claude-fable-5-2' });
    expect((await send(upTo(request, 123), 1)).report.cut).toBe(false);
  });

  it('does not come when the person goes back to an earlier step of a conversation that is warm', async () => {
    const send = adapter();
    for (const count of [121, 123, 125, 127]) await send({ ...upTo(request, count), ...marked('5m') }, 4);
    expect((await send({ ...upTo(request, 121), ...marked('5m') }, 1)).report.cut).toBe(false);
  });

  it('spares a short history, and a budget that is a number', async () => {
    expect(await isCutAfter(90, {}, {}, { count: 41 })).toBe(false);
    expect(await isCutAfter(90, {}, {}, { options: { budget: 500_000 } })).toBe(false);
  });

  it('is not made for a conversation that is new here, or that went on elsewhere', async () => {
    const send = adapter();
    expect((await send(upTo(request, 121))).report.cut).toBe(false);
    expect((await send(upTo(request, 127), 90)).report.cut).toBe(false);
  });

  it('is repeated for a retry and for later requests, also by another instance with the same store', async () => {
    const state = new Map();
    const send = adapter({ state });
    await send(upTo(request, 121));
    const { body, report } = await send(upTo(request, 123), 90);
    expect(report.tokensAfter).toBeLessThan(report.tokensBefore / 2);
    expect((await send(upTo(request, 123))).body).toEqual(body);
    const later = await adapter({ state })(upTo(request, 125), 1);
    expect(later.report.cuts).toEqual([123]);
    expect(extendsRequest(later.body, body)).toBe(true);
  });

  it('holds when the host drops the message that it had added to that request', async () => {
    const of = work(70, { format: 'openai-chat', model: 'gpt-6-sol', lines: 80 });
    const send = adapter({}, 'chat/completions');
    const reminded = (count) => ({
      ...of,
      messages: [...upTo(of, count).messages, { role: 'system', content: 'It is late.' }],
    });
    await send(reminded(121));
    const { body } = await send(reminded(123), 25 * 60);
    expect(body.messages.length).toBeLessThan(100);
    expect(extendsRequest((await send(reminded(125))).body, upTo(body, -1))).toBe(true);
  });

  it('is reported by an adapter that only observes', async () =>
    expect(await isCutAfter(90, {}, {}, { options: { observe: true } })).toBe(true));
});

it('cuts a warm history sooner where the cache is cheaper to write, and holds to the dearer price once it is seen', async () => {
  const long = work(260, { model: 'claude-fable-5-2', lines: 40, system: sample(prose, 1500) });
  const cutsWith = async (...lifetimes) => {
    const send = adapter();
    const sent = [];
    for (const ttl of lifetimes) sent.push(await send({ ...long, tools: [READ], ...marked(ttl) }));
    return sent.at(-1).report.cuts;
  };
  const [brief, hour] = [await cutsWith('5m'), await cutsWith('1h')];
  expect(brief[0]).toBeLessThan(hour[0]);
  expect(await cutsWith('1h', '5m')).toEqual(hour);
});

describe.each([
  ['system text', { system: sample(prose, 900) }, {}, 'system'],
  ['pins', {}, { pins: [2, 4, 6, 8, 10, 12, 14, 16, 18, 20] }, 'pins'],
])('a budget that is less than the %s', (_, fields, options, cause) => {
  it('leaves room to work in, and is warned of once', async () => {
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    const send = adapter({ budget: 8000, ...options });
    const sent = [];
    for (let count = 21; count < 100; count += 2) sent.push(await send({ ...upTo(request, count), ...fields }));
    const misses = sent.filter(({ body }, at) => at && !extendsRequest(body, sent[at - 1].body));
    expect(misses.length).toBeGreaterThan(0);
    expect(misses.length).toBeLessThan(sent.length / 2.5);
    const { fits, floor, tokensAfter } = sent.at(-1).report;
    expect({ fits, cause: floor.cause }).toEqual({ fits: false, cause });
    expect(floor.tokens).toBeLessThan(tokensAfter - 1000);
    expect(warn.mock.calls).toEqual([[expect.stringContaining('the budget cannot be met')]]);
  });
});
