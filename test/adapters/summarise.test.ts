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
  run,
} from './agents.ts';
import { readsModule, upstreamsAt } from './provider/server.ts';
import { asksForSummary, startSummaryProvider, summaryNumber } from './summary-provider.ts';

const budget = 7000;
const provider = await startSummaryProvider();
beforeEach(() => provider.restart());
afterAll(() => provider.close());

function route(adapter, options) {
  const reports = [];
  const all = { budget, summarise: true, onReport: (report) => reports.push(report), ...options };
  const compacting = compactingFetch(all);
  // A report comes when its reply has been read to the end, which not every SDK does.
  const fetch = async (...request) => {
    const response = await compacting(...request);
    await response.clone().arrayBuffer();
    return response;
  };
  const through = adapter === 'fetch' ? { fetch } : { middleware: compactionMiddleware(all) };
  return { baseUrl: () => provider.url, reports, ...through };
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

/** Each summary was asked for by extending the request before it, and is in every request until the next. */
function expectSummarised() {
  const { seen } = provider;
  let written = 0;
  for (const [i, request] of seen.entries()) {
    expect(summariesIn(request)).toEqual(written ? [written] : []);
    if (!asksForSummary(request)) continue;
    written++;
    expectExtends(request, seen[i - 1]);
    const settingsOf = ({ body, headers, url }) => {
      const { messages, input, contents, max_tokens, max_output_tokens, ...rest } = body;
      return [rest, url, { ...headers, 'content-length': undefined, 'amz-sdk-invocation-id': undefined }];
    };
    expect([settingsOf(request), request.thinkingDropped]).toEqual([settingsOf(seen[i - 1]), 0]);
  }
  expect(written).toBeGreaterThanOrEqual(2);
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
    await run(agent({ stream }), through, 20);
    expectSound(through);
    expectSummarised();
    expect(through.reports.map(({ summaries }) => summaries)).toEqual(through.reports.map(({ cut }) => Number(cut)));
    const purposes = through.reports.find(({ cut }) => cut).requests.map(({ purpose }) => purpose);
    expect(purposes).toEqual(['summary', 'reply']);
  });

  test.each([{ isCutOff: true }, { calls: [readsModule(1)] }])(
    'a reply of %j is not taken for a summary',
    async (answer) => {
      provider.onSummary = () => answer;
      const through = route(adapter);
      await run(agent({ stream: true }), through, 13);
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
])('if a summary %s, requests go without it until the next cut, which takes in the one before', async (_, fail) => {
  provider.onSummary = (n) => (n === 2 ? fail() : {});
  const through = route('fetch', { summaryTimeoutMs: fail === never ? 3000 : undefined });
  const agent = anthropicAgent();
  while (provider.asked < 3) await agent(through);
  expectSound(through);
  expect(through.reports.filter(({ cut }) => cut).map(({ summaries }) => summaries)).toEqual([1, 0, 1]);
  const shown = provider.replies().map((seen) => String(summariesIn(seen)));
  expect(shown.filter((each, i) => each !== shown[i - 1])).toEqual(['', '1', '', '3']);
  expect(summariesIn(provider.summaries()[2])).toEqual([1]);
  expect(provider.hungUp).toBe(fail === never ? 1 : 0);
});

test('a summary that is far too long is cut to its place, and says so', async () => {
  provider.onSummary = (n) => ({ text: `${summaryNumber(n)}\n${'And there is more to say.\n'.repeat(2000)}` });
  const through = route('fetch');
  await run(anthropicAgent(), through, 14);
  expectSound(through);
  expect(provider.replies().at(-1).text).toMatch(/Summary number.*the rest of the summary did not fit/);
});

test('a summariser of your own reads every message, and no model is asked', async () => {
  const summarise = vi.fn(() => summaryNumber(summarise.mock.calls.length));
  const through = route('middleware', { summarise });
  await run(aiSdkAnthropicAgent(), through, 16);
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
  expectSummarised();
  for (const { body } of provider.seen) {
    expect(body.messages.filter(({ role }, i) => role !== (i % 2 ? 'assistant' : 'user'))).toEqual([]);
  }
});

test('no summary is asked for where the server holds the history, which would keep the question', async () => {
  const { fetch, reports } = route('fetch');
  const input = Array.from({ length: 14 }, (_, i) => [
    { type: 'function_call', call_id: `c${i}`, name: 'read_file', arguments: '{}' },
    { type: 'function_call_output', call_id: `c${i}`, output: i < 13 ? 'ok' : readFile('1').repeat(20) },
  ]).flat();
  const body = JSON.stringify({ model: 'gpt-5', conversation: 'conv_1', input });
  await fetch(`${provider.url}/v1/responses`, { method: 'POST', body });
  expect(reports[0].cuts).not.toEqual([]);
  expect(provider.summaries()).toHaveLength(0);
});

test("through the AI SDK, neither another end user nor another file's bytes get the same summary", async () => {
  const { middleware, reports } = route('middleware', { summarise: () => summaryNumber(0) });
  const model = { provider: 'mock', modelId: 'gpt-5', doGenerate: async () => ({ content: [] }) };
  const turns = Array.from({ length: 24 }, (_, i) => ({
    role: i % 2 ? 'user' : 'assistant',
    content: [{ type: 'text', text: readFile(`${i}`) }],
  }));
  for (const [user, byte] of [
    ['ada', 1],
    ['bob', 1],
    ['ada', 2],
    ['ada', 1],
  ]) {
    const file = { type: 'file', mediaType: 'text/plain', data: Uint8Array.of(byte) };
    const prompt = [{ role: 'user', content: [file] }, ...turns];
    await middleware.wrapGenerate({ model, params: { prompt, providerOptions: { openai: { user } } } });
  }
  expect(reports.map(({ summaries }) => summaries)).toEqual([1, 1, 1, 0]);
});

test('the extractive summariser will do', async () => {
  const through = route('fetch', { summarise: extractiveSummariser });
  await run(chatAgent(), through, 13);
  expectSound(through);
  expect(provider.replies().at(-1).text).toMatch(/<summary-\w+>.*module-\d+\.ts/);
});

test("Gemini's stream without events, which is one long array, gives a summary too", async () => {
  const piece = (text, finishReason) => ({
    candidates: [{ content: { role: 'model', parts: [{ text }] }, finishReason }],
  });
  const array = JSON.stringify([piece(summaryNumber(1)), piece(' That is all.', 'STOP')]);
  provider.answer = (response) => response.writeHead(200, { 'content-type': 'application/json' }).end(array);
  const body = JSON.stringify({ contents: agentTurns('gemini', 1, 30).slice(0, -1) });
  await route('fetch').fetch(`${provider.url}/v1beta/models/gemini-3-pro:streamGenerateContent`, {
    method: 'POST',
    body,
  });
  expect(provider.replies()[0].text).toContain(`${summaryNumber(1)} That is all.`);
});

test('it is off by default, and takes only a flag or a function', async () => {
  await run(chatAgent(), route('fetch', { summarise: undefined }), 13);
  expect(provider.asked).toBe(0);
  expect(() => compactingFetch({ summarise: 'haiku' })).toThrow(/summarise.*true, false or a summariser/);
});

describe('one history that is cut at its last message', async () => {
  const history = agentTurns('anthropic', 1, 40).slice(0, -1);
  const request = (length, fields) => ({
    model: 'claude-sonnet-4-5',
    max_tokens: 50,
    messages: history.slice(0, length),
    ...fields,
  });
  const post = (fetch, body, init = {}, url = provider.url) =>
    fetch(`${url}/v1/messages`, { method: 'POST', body: JSON.stringify(body), ...init }).then((reply) => reply.text());
  const probe = route('fetch', { summarise: () => summaryNumber(0) });
  await post(probe.fetch, request(history.length, { system: 'For Ada.' }));
  const [cut] = probe.reports[0].cuts;
  const atCut = request(cut, { system: 'For Ada.' });

  test('gets one summary however many ask at once', async () => {
    provider.onSummary = () => new Promise((resolve) => setTimeout(resolve, 100, {}));
    const { fetch } = route('fetch');
    await Promise.all([0, 1, 2, 3].map(() => post(fetch, atCut)));
    expect(provider.asked).toBe(1);
    expect(new Set(provider.replies().map(({ text }) => text)).size).toBe(1);
  });

  test("never gets another key's, another end user's or one that was written under other system text", async () => {
    const { fetch } = route('fetch');
    await post(fetch, atCut);
    await post(fetch, atCut, { headers: { 'x-api-key': 'other' } });
    await post(fetch, { ...atCut, metadata: { user_id: 'bo' } });
    await post(fetch, { ...atCut, system: 'For Bob.' });
    await post(fetch, request(cut + 2, { system: 'For Bob.' }));
    expect(provider.replies().flatMap(summariesIn)).toEqual([1, 2, 3, 4, 4]);
  });

  test.each([
    ['a text', (who) => ({ type: 'text', media_type: 'text/plain', data: `The will of ${who}.` })],
    ['a link', (who) => ({ type: 'url', url: `https://files.example/${who}.pdf` })],
    ['a PDF', (who) => ({ type: 'base64', media_type: 'application/pdf', data: `${'A'.repeat(70_001)}${who}` })],
  ])('never gets the summary of the same words about another document: %s', async (_, sourceOf) => {
    const { fetch } = route('fetch', { budget: 22_000 });
    const longer = agentTurns('anthropic', 1, 160).slice(1, -1);
    for (const [who, cache_control] of [['Ada'], ['Bob'], ['Ada', { type: 'ephemeral' }]]) {
      const document = { type: 'document', source: sourceOf(who), cache_control };
      const opening = { role: 'user', content: [document, { type: 'text', text: 'Read this.' }] };
      await post(fetch, { ...atCut, messages: [opening, ...longer] });
    }
    expect(provider.replies().flatMap(summariesIn)).toEqual([1, 2, 1]);
  });

  test('keeps its summary when the system text changes or a reminder passes', async () => {
    const { fetch } = route('fetch');
    const last = atCut.messages.at(-1);
    const reminded = { ...last, content: [...last.content, { type: 'text', text: 'Hurry.' }] };
    await post(fetch, { ...atCut, messages: atCut.messages.with(-1, reminded) });
    await post(fetch, request(cut + 2, { system: 'For Ada!' }));
    expect(provider.replies().flatMap(summariesIn)).toEqual([1, 1]);
  });

  test('is asked about with its cache marker where it last stood, and with nothing that would spoil the reply', async () => {
    const marked = (message) => ({
      ...message,
      content: [{ ...message.content[0], cache_control: { type: 'ephemeral' } }],
    });
    const output_config = { effort: 'low', format: { type: 'json_schema', schema: {} } };
    const shaping = { output_config, tool_choice: { type: 'any' }, stop_sequences: ['.'] };
    await post(route('fetch').fetch, {
      ...atCut,
      ...shaping,
      messages: atCut.messages.with(-1, marked(atCut.messages.at(-1))),
    });
    const { messages, max_tokens, ...rest } = provider.summaries()[0].body;
    expect(messages.at(-3)).toEqual(marked(history[cut - 3]));
    expect(rest).toEqual({ model: atCut.model, system: atCut.system, output_config: { effort: 'low' } });
    expect(max_tokens).toBeGreaterThan(2000);
  });

  test('passes an abort on, and goes without a summary for a client that keeps giving up', async () => {
    const { fetch } = route('fetch');
    for (const attempt of [1, 2]) {
      const client = new AbortController();
      provider.onSummary = () => {
        client.abort();
        return never();
      };
      await expect(post(fetch, atCut, { signal: client.signal })).rejects.toMatchObject({ name: 'AbortError' });
      await expect.poll(() => provider.hungUp).toBe(attempt);
    }
    await post(fetch, atCut);
    expect([provider.asked, provider.replies().map(summariesIn)]).toEqual([2, [[]]]);
  });

  test('through the proxy in workerd, each key has its own, once, and an agent gets one at each cut', async (context) => {
    const vars = {
      ...upstreamsAt(provider.url),
      CONTEXTFOLD_KEYS: 'a b',
      CONTEXTFOLD_PROXY_OPTIONS: `budget=${budget}&summarise=true`,
    };
    const server = await serve({ port: 0, vars, onOutput: (...streams) => streams.map((stream) => stream.resume()) });
    context.onTestFinished(() => server.stop());
    const as = (key) => post(fetch, atCut, { headers: { 'x-contextfold-key': key } }, `${server.url}/anthropic`);
    await Promise.all(['a', 'a', 'a'].map(as));
    await as('b');
    expect(provider.replies().flatMap(summariesIn)).toEqual([1, 1, 1, 2]);

    for (const agent of [anthropicAgent({ stream: true }), responsesAgent()]) {
      provider.restart();
      await run(agent, { baseUrl: (name) => `${server.url}/${name}`, headers: { 'x-contextfold-key': 'a' } }, 20);
      expect(provider.refusals()).toEqual([]);
      expectSummarised();
    }
  }, 120_000);
});
