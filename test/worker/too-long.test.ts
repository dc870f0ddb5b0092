// The official SDKs meet a history that is over the proxy's limit.
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { expect, test, vi } from 'vitest';
import { causeOf } from '../../src/formats/replies/refusals.ts';
import { MAX_BODY_BYTES } from '../../src/worker/body.ts';
import { upstreamsAt } from '../adapters/provider/server.ts';
import { call } from './call.ts';

/** Claims a body of more than the limit. The upstream is never asked. */
function overLimit(url, init = {}) {
  const headers = { ...Object.fromEntries(new Headers(init.headers)), 'content-length': `${MAX_BODY_BYTES + 1}` };
  return call(url, { method: 'POST', body: init.body ?? '{}', headers }, upstreamsAt('http://127.0.0.1:9'));
}
const client = (Client, path) =>
  new Client({ apiKey: 'made-up', baseURL: `http://localhost${path}`, fetch: overLimit });

test.each(['/anthropic/v1/messages', '/openai/v1/chat/completions', '/gemini/v1beta/models/m:generateContent'])(
  '%s answers with words that are read as an overflow',
  async (path) => {
    const response = await overLimit(path);
    expect(causeOf({ status: response.status, text: await response.text() }).kind).toBe('overflow');
  },
);

test("Anthropic's SDK throws as it does for a prompt that is too long", async () => {
  const asked = client(Anthropic, '/anthropic').messages.create({ model: 'm', max_tokens: 1, messages: [] });
  await expect(asked).rejects.toMatchObject({ status: 400, message: expect.stringContaining('prompt is too long') });
});

test("OpenAI's SDK gets the code, in an error or, if it asked for events, in response.failed", async () => {
  const { responses } = client(OpenAI, '/openai/v1');
  const code = 'context_length_exceeded';
  await expect(responses.create({ model: 'm', input: [] })).rejects.toMatchObject({ status: 400, code });
  const events = [];
  const asEvents = { headers: { accept: 'text/event-stream' } };
  for await (const event of await responses.create({ model: 'm', input: [], stream: true }, asEvents))
    events.push(event);
  expect(events).toMatchObject([{ type: 'response.failed', response: { error: { code } } }]);
});

test("Codex's request goes to the provider unread", async () => {
  const provider = vi.spyOn(globalThis, 'fetch').mockImplementation(async (_url, { body }) => new Response(body));
  const response = await overLimit('/openai/v1/responses', {
    body: 'as it came',
    headers: { 'x-codex-turn-metadata': '{}' },
  });
  provider.mockRestore();
  expect([await response.text(), response.headers.get('x-contextfold-skipped')]).toEqual(['as it came', 'too_large']);
});
