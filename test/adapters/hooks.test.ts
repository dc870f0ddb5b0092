import { createAnthropic } from '@ai-sdk/anthropic';
import { generateText, streamText, wrapLanguageModel } from 'ai';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { z } from 'zod';
import { compactionMiddleware } from '../../src/adapters/ai-sdk-lite.ts';
import { compactingFetch } from '../../src/adapters/fetch-lite.ts';
import { exchange, times, user } from '../support/conversation.ts';
import { render } from '../support/render.ts';
import { anthropicAgent, readFile, run } from './agents.ts';
import { sizeOf } from './provider/refusal.ts';
import { startProvider } from './provider/server.ts';
import { budget, lookUp } from './recall-promises.ts';

const provider = await startProvider();
beforeEach(() => provider.reset());
afterAll(() => provider.close());

function connect(options) {
  const [cuts, reports] = [[], []];
  const onCut = (report) => cuts.push({ ...report, sentBefore: provider.seen.length });
  const fetch = compactingFetch({ budget, onCut, onReport: (report) => reports.push(report), ...options });
  return { baseUrl: () => provider.url, fetch, cuts, reports };
}

test('onCut is called for each cut and no other request, before it is sent', async () => {
  const route = connect();
  await run(anthropicAgent(), route, 24);
  const expected = route.reports.flatMap(({ cut, requestId, tokensAfter }, at) =>
    cut ? { requestId, tokensAfter, sentBefore: at } : [],
  );
  expect(expected.length).toBeGreaterThan(1);
  expect(route.cuts).toMatchObject(expected);
  expect(new Set(route.reports.map(({ requestId }) => requestId)).size).toBe(24);
});

test('onCut is not called for a request that is only observed', async () => {
  const route = connect({ observe: true });
  await run(anthropicAgent(), route, 14);
  expect([route.reports.some(({ cut }) => cut), route.cuts]).toEqual([true, []]);
});

test("reports have the caller's names for the request and the end user", async () => {
  const route = connect();
  const body = JSON.stringify({ model: 'gpt-5', user: 'ada', messages: [{ role: 'user', content: 'Hi' }] });
  await route.fetch(`${provider.url}/v1/chat/completions`, { method: 'POST', body, headers: { 'X-Request-Id': 'r1' } });
  expect(route.reports).toMatchObject([{ requestId: 'r1', endUser: 'ada' }]);
});

test('the lite wrapper sends a compressed body on as it came, and says why', async () => {
  const skipped = [];
  provider.answer = (response) => response.end('{}');
  const init = { method: 'POST', body: new Uint8Array([1, 2, 3]), headers: { 'content-encoding': 'gzip' } };
  await connect({ onSkip: ({ message }) => skipped.push(message) }).fetch(`${provider.url}/v1/messages`, init);
  expect([...provider.seen[0].bytes]).toEqual([1, 2, 3]);
  expect(skipped).toEqual([expect.stringContaining('compressed with gzip')]);
});

test.each([generateText, streamText])(
  'providerMetadata has the report, with the usage of all requests (%#)',
  async (generate) => {
    const work = times(24, (i) => exchange(`c${i}`, 'read_file', { path: `${i}.ts` }, readFile(`${i}`)));
    const claude = createAnthropic({ apiKey: 'made-up', baseURL: `${provider.url}/v1` })('claude-sonnet-4-5');
    provider.script.push({ calls: [lookUp('m2')] }, { text: 'Done.' });
    const result = await generate({
      model: wrapLanguageModel({ model: claude, middleware: compactionMiddleware({ budget }) }),
      messages: render('ai-sdk', [user('Go.'), work], { bare: true }),
      tools: { read_file: { inputSchema: z.object({ path: z.string() }) } },
      headers: { 'X-Request-Id': 'r1' },
      providerOptions: { contextfold: { user: 'ada' } },
    });
    const { anthropic, contextfold } = await result.providerMetadata;
    const [first, second] = provider.seen.map(({ body }) => sizeOf(body));
    expect(contextfold).toMatchObject({
      requestId: 'r1',
      endUser: 'ada',
      recalls: 1,
      usage: { uncached: first + second },
    });
    expect(anthropic).toBeDefined();
  },
);
