// Every way into the library turns a budget that is not a number into the same tokens.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { compactionMiddleware } from '../../src/adapters/ai-sdk.ts';
import { compactingFetch } from '../../src/adapters/fetch.ts';
import { memoryStore, openConversation } from '../../src/conversation/index.ts';
import { compact, countRequest } from '../../src/index.ts';
import { chatTurns } from '../conversation/histories.ts';
import { post } from '../worker/call.ts';

/** Its window is 8,192 tokens. */
const model = 'gpt-4';
const request = { model, messages: [...chatTurns(200), { role: 'user', content: 'Go on.' }] };

describe.each(['auto', '60%'])('a budget of %s', (budget) => {
  const { report } = compact(request, { budget });
  const query = new URLSearchParams({ budget });
  const expectFits = (body) => expect(countRequest(body).total).toBeLessThanOrEqual(report.budget);

  it('is smaller than the request and the window', () =>
    expect(report.budget).toBeLessThan(Math.min(8192, report.tokensBefore)));

  it('works over HTTP', async () =>
    expect((await (await post(`/v1/compact?${query}`, request)).json()).report).toEqual(report));

  it('works in the proxy', async () => {
    const received = [];
    const provider = createServer(async (incoming, response) => {
      received.push(await json(incoming));
      response.setHeader('content-type', 'application/json').end('{"choices":[]}');
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void provider.close());
    await once(provider, 'listening');
    const env = {
      CONTEXTFOLD_OPENAI_URL: `http://127.0.0.1:${provider.address().port}`,
      CONTEXTFOLD_PROXY_OPTIONS: `budget=${budget}`,
    };
    await (await post('/openai/v1/chat/completions', request, { 'content-type': 'application/json' }, env)).text();
    expectFits(received[0]);
  });

  it('works in the fetch wrapper, with a model that only the URL names', async () => {
    const reports = [];
    const fetch = compactingFetch({
      budget,
      onReport: (each) => reports.push(each),
      fetch: async () => Response.json({}),
    });
    const body = { contents: [{ parts: [{ text: 'Hello.' }] }] };
    await fetch('http://127.0.0.1/v1beta/models/gemini-4-argon:generateContent', {
      method: 'POST',
      body: JSON.stringify(body),
    });
    expect(reports[0].budget).toBe(compact(body, { budget, model: 'gemini-4-argon' }).report.budget);
  });

  it("works in the AI SDK's middleware", async () => {
    const reports = [];
    await compactionMiddleware({ budget, onReport: (each) => reports.push(each) }).wrapGenerate({
      params: { prompt: [{ role: 'user', content: [{ type: 'text', text: 'Hello.' }] }] },
      model: { provider: 'openai', modelId: model, doGenerate: async () => ({ content: [] }) },
    });
    expect(reports[0].budget).toBe(report.budget);
  });

  it('works in a stored conversation', async () => {
    const chat = openConversation({ store: memoryStore(), budget });
    await chat.append(request);
    expectFits((await chat.prepare()).body);
  });
});
