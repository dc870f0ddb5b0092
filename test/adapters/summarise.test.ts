import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { serve } from '../../scripts/serve.ts';
import { compactionMiddleware } from '../../src/adapters/ai-sdk.ts';
import { compactingFetch } from '../../src/adapters/fetch.ts';
import { extractiveSummariser } from '../../src/conversation/index.ts';
import { agentTurns, chatTurns } from '../conversation/histories.ts';
import {
  aiSdkAnthropicAgent,
  aiSdkOpenAiAgent,
  anthropicAgent,
  bedrockAgent,
  chatAgent,
  geminiAgent,
  ollamaAgent,
  readFile,
  responsesAgent,
} from './agents.ts';
import { readsModule, upstreamsAt } from './provider/server.ts';
import { asksForSummary, background, startSummaryProvider, summaryNumber } from './summary-provider.ts';

const budget = 14_000;
const provider = await startSummaryProvider();
beforeEach(() => provider.restart());
afterAll(() => provider.close());

function route(adapter, options) {
  const reports = [];
  const work = background();
  const all = { budget, summarise: true, onReport: (report) => reports.push(report), ...work.options, ...options };
  const compacting = compactingFetch(all);
  // A report comes when its reply has been read to the end, which not every SDK does.
  const fetch = async (...request) => {
    const response = await compacting(...request);
    await response.clone().arrayBuffer();
    await work.done();
    return response;
  };
  const through = adapter === 'fetch' ? { fetch } : { middleware: compactionMiddleware(all) };
  return { baseUrl: () => provider.url, reports, ...work, ...through };
}

const cutsOf = ({ reports }) => reports.filter(({ cut }) => cut);

/** Runs an agent whose tools take longer than a summary does, until one step after so many cuts. */
async function run(agent, through, cuts) {
  while (cutsOf(through).length < cuts) await agent(through).then(through.done);
  await agent(through).then(through.done);
}

const listOf = ({ body }) => body.messages ?? body.input ?? body.contents;
const summariesIn = ({ text }) => [...text.matchAll(/Summary number (\d+)/g)].map(([, n]) => Number(n));
const never = () => new Promise(() => {});

function expectExtends(later, earlier) {
  expect(listOf(later).slice(0, listOf(earlier).length)).toEqual(listOf(earlier));
}

/** Nothing was refused, no thinking was lost, and each request extends the one before it unless it is a cut. */
function expectSound({ reports }) {
  expect(provider.refusals()).toEqual([]);
  const replies = provider.replies();
  expect(replies).toHaveLength(reports.length);
  for (const [i, seen] of replies.entries()) {
    expect([seen.thinkingDropped, reports[i].fits]).toEqual([0, true]);
    if (i && !reports[i].cut) expectExtends(seen, replies[i - 1]);
  }
}

/** Each summary was asked for by extending an earlier request, and is in every request from the next cut on. */
function expectSummarised({ reports }) {
  let [written, shown] = [0, []];
  const replies = [];
  for (const request of provider.seen) {
    const isQuestion = asksForSummary(request);
    if (!isQuestion && reports[replies.push(request) - 1].cut) shown = written ? [written] : [];
    expect(summariesIn(request)).toEqual(shown);
    if (!isQuestion) continue;
    written++;
    const cached = replies.at(reports[replies.length - 1].cut ? -1 : -2);
    expectExtends(request, cached);
    const settingsOf = ({ body, headers, url }) => {
      const { messages, input, contents, max_tokens, max_output_tokens, ...rest } = body;
      return [rest, url, { ...headers, 'content-length': undefined, 'amz-sdk-invocation-id': undefined }];
    };
    expect([settingsOf(request), request.thinkingDropped]).toEqual([settingsOf(cached), 0]);
  }
  expect(written).toBeGreaterThanOrEqual(2);
  expect(written).toBeLessThanOrEqual(cutsOf({ reports }).length + 1);
}

describe.each([
  ['fetch', 'Claude', anthropicAgent],
  ['fetch', 'Chat Completions', chatAgent],
  ['fetch', 'Responses', responsesAgent],
  ['fetch', 'Gemini', geminiAgent],
  ['fetch', 'Converse', bedrockAgent],
  ['fetch', 'Ollama', ollamaAgent],
  ['middleware', 'Claude', aiSdkAnthropicAgent],
  ['middleware', 'Responses', aiSdkOpenAiAgent],
])('through the %s, for %s', (adapter, _, agent) => {
  test.each([false, true])('each cut gets one summary, which takes in the last (stream: %s)', async (stream) => {
    const through = route(adapter);
    await run(agent({ stream }), through, 2);
    expectSound(through);
    expectSummarised(through);
    expect(through.reports.map(({ summaries }) => summaries)).toEqual(through.reports.map(({ cut }) => Number(cut)));
    expect(through.summaries).toHaveLength(provider.asked);
    expect(through.summaries[0]).toMatchObject({ usage: { output: expect.any(Number) }, error: undefined });
  });

  test.each([{ isCutOff: true }, { calls: [readsModule(1)] }])(
    'a reply of %j is not taken for a summary',
    async (answer) => {
      provider.onSummary = () => answer;
      const through = route(adapter);
      await run(agent({ stream: true }), through, 1);
      expectSound(through);
      expect(provider.replies().flatMap(summariesIn)).toEqual([]);
      expect(through.reports.find(({ cut }) => cut)).toMatchObject({ summaries: 0, summaryError: expect.any(String) });
    },
  );
});

test.each([
  ['fails', () => ({ status: 529 })],
  ['hangs', never],
  ['is an error message', () => ({ text: `Error: ${summaryNumber(2)}` })],
])('if a summary %s, it is tried once more, and then the cut takes the one before', async (_, fail) => {
  provider.onSummary = (n) => (n === 2 || n === 3 ? fail() : {});
  const through = route('fetch', { budget: 30_000, summaryTimeoutMs: fail === never ? 2000 : undefined });
  const agent = anthropicAgent();
  while (cutsOf(through).length < 3) await agent(through);
  expectSound(through);
  const cuts = cutsOf(through);
  expect(cuts.map(({ summaries, summaryError }) => summaryError ?? summaries)).toEqual([1, expect.any(String), 1]);
  const shown = provider.replies().map((seen) => String(summariesIn(seen)));
  expect(shown.filter((each, i) => each !== shown[i - 1])).toEqual(['', '1', '4']);
  expect(summariesIn(provider.summaries()[3])).toEqual([1]);
  await expect.poll(() => provider.hungUp).toBe(fail === never ? 2 : 0);
});

test('no request waits for a summary, and one that comes late changes nothing until the next cut', async () => {
  let finish = null;
  provider.onSummary = (n) => (n === 1 ? new Promise((resolve) => (finish = resolve)) : {});
  const reports = [];
  const work = background();
  const fetch = compactingFetch({ budget, summarise: true, onReport: (each) => reports.push(each), ...work.options });
  const through = { baseUrl: () => provider.url, fetch, reports };
  const agent = anthropicAgent();
  while (!reports.at(-1)?.cut) await agent(through);
  expect(reports.at(-1).summaryError).toMatch(/not ready/);

  await expect.poll(() => finish).not.toBeNull();
  finish({});
  do await work.done().then(() => agent(through));
  while (!reports.at(-1).cut);
  expectSound(through);
  expect(provider.replies().flatMap(summariesIn)).toEqual([2]);
  expect(summariesIn(provider.summaries()[1])).toEqual([1]);
});

test('a summary that is far too long is cut to its place, and says so', async () => {
  provider.onSummary = (n) => ({ text: `${summaryNumber(n)}\n${'And there is more to say.\n'.repeat(2000)}` });
  const through = route('fetch');
  await run(anthropicAgent(), through, 1);
  expectSound(through);
  expect(provider.replies().at(-1).text).toMatch(/Summary number.*the rest of the summary did not fit/);
});

test('a summariser of your own reads every message, and no model is asked', async () => {
  const summarise = vi.fn(() => summaryNumber(summarise.mock.calls.length));
  const through = route('middleware', { summarise });
  await run(aiSdkAnthropicAgent(), through, 2);
  expectSound(through);
  const inputs = summarise.mock.calls.map(([input]) => input);
  expect([provider.asked, ...inputs.slice(0, 2).map(({ previous }) => previous)]).toEqual([
    0,
    undefined,
    summaryNumber(1),
  ]);
  const read = new Set(inputs.flatMap(({ messages }) => messages.map(({ index }) => index)));
  expect(read.size).toBe(Math.max(...read) + 1);
});

test('a chat gets summaries too, beside the turns that chat memory quotes, and its roles still alternate', async () => {
  const through = route('fetch', { budget: 3000 });
  const messages = chatTurns(30);
  for (let length = 1; length < messages.length; length += 2) {
    const body = JSON.stringify({ model: 'mistral-large', messages: messages.slice(0, length) });
    await through.fetch(`${provider.url}/v1/chat/completions`, { method: 'POST', body });
  }
  expectSound(through);
  expectSummarised(through);
  for (const { body } of provider.seen) {
    expect(body.messages.filter(({ role }, i) => role !== (i % 2 ? 'assistant' : 'user'))).toEqual([]);
  }
});

test('no summary is asked for where the server holds the history, which would keep the question', async () => {
  const { fetch, reports } = route('fetch', { budget: 7000 });
  const input = Array.from({ length: 14 }, (_, i) => [
    { type: 'function_call', call_id: `c${i}`, name: 'read_file', arguments: '{}' },
    { type: 'function_call_output', call_id: `c${i}`, output: i < 13 ? 'ok' : readFile('1').repeat(20) },
  ]).flat();
  const body = JSON.stringify({ model: 'gpt-5', conversation: 'conv_1', input });
  await fetch(`${provider.url}/v1/responses`, { method: 'POST', body });
  expect(reports[0].cuts).not.toEqual([]);
  expect(provider.summaries()).toHaveLength(0);
});

test('the extractive summariser will do', async () => {
  const through = route('fetch', { summarise: extractiveSummariser });
  await run(chatAgent(), through, 1);
  expectSound(through);
  expect(provider.replies().at(-1).text).toMatch(/<summary-\w+>.*module-\d+\.ts/);
});

test("Gemini's stream without events, which is one long array, gives a summary too", async () => {
  const piece = (text, finishReason) => ({
    candidates: [{ content: { role: 'model', parts: [{ text }] }, finishReason }],
  });
  const array = JSON.stringify([piece(summaryNumber(1)), piece(' That is all.', 'STOP')]);
  provider.answer = (response) => response.writeHead(200, { 'content-type': 'application/json' }).end(array);
  const { fetch } = route('fetch', { budget: 7000 });
  const contents = agentTurns('gemini', 1, 40);
  for (let length = 1; length < contents.length; length += 2) {
    const body = JSON.stringify({ contents: contents.slice(0, length) });
    await fetch(`${provider.url}/v1beta/models/gemini-3-pro:streamGenerateContent`, { method: 'POST', body });
  }
  expect(provider.replies().at(-1).text).toContain(`${summaryNumber(1)} That is all.`);
});

test('it is off by default, and takes only a flag or a function', async () => {
  await run(chatAgent(), route('fetch', { summarise: undefined }), 1);
  expect(provider.asked).toBe(0);
  expect(() => compactingFetch({ summarise: 'haiku' })).toThrow(/summarise.*true, false or a summariser/);
});

test('through the proxy in workerd, a summary is finished after its reply, and the cut takes it', async (context) => {
  const vars = {
    ...upstreamsAt(provider.url),
    CONTEXTFOLD_KEYS: 'a',
    CONTEXTFOLD_PROXY_OPTIONS: `budget=${budget}&summarise=true`,
  };
  const server = await serve({ port: 0, vars, onOutput: (...streams) => streams.map((stream) => stream.resume()) });
  context.onTestFinished(() => server.stop());
  const through = { baseUrl: (name) => `${server.url}/${name}`, headers: { 'x-contextfold-key': 'a' } };
  for (const agent of [anthropicAgent({ stream: true }), responsesAgent()]) {
    provider.restart();
    provider.onSummary = () => delay(50, {});
    // A step that takes no time would reach the cut before any summary could.
    for (let step = 0; step < 60 && !provider.replies().flatMap(summariesIn).length; step++) {
      await agent(through).then(() => delay(100));
    }
    expect([provider.refusals(), provider.hungUp]).toEqual([[], 0]);
    expect(provider.replies().flatMap(summariesIn)).toHaveLength(1);
  }
}, 120_000);
