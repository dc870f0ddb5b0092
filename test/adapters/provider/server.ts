// A model provider on loopback. It refuses what the real ones refuse, and always asks to read one more file.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { anthropic } from './anthropic.ts';
import { gemini } from './gemini.ts';
import { chat, responses } from './openai.ts';
import { Refusal } from './refusal.ts';

const APIS = [
  [/\/v1\/messages$/, anthropic],
  [/\/chat\/completions$/, chat],
  [/\/responses$/, responses],
  [/:(streamG|g)enerateContent$/, gemini],
];

function sendJson(response, status, value) {
  response.writeHead(status, { 'content-type': 'application/json', 'request-id': 'req_loopback' });
  response.end(JSON.stringify(value));
}

function sendEvents(response, events) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    const data = typeof event === 'string' ? event : JSON.stringify(event);
    response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${data}\n\n`);
  }
  response.end();
}

export async function startProvider() {
  let turn = 0;
  const provider = {
    /** `answer` takes over from the rules. */
    reset(settings = {}) {
      Object.assign(provider, { seen: [], window: Infinity, knowsDropBlock: true, answer: undefined }, settings);
    },
    refusals: () => provider.seen.filter((seen) => seen.refusal).map((seen) => seen.refusal),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  const server = createServer(async (request, response) => {
    const bytes = await buffer(request);
    const { method, url, headers } = request;
    const seen = { method, url, headers, bytes, text: String(bytes), thinkingKept: 0, thinkingDropped: 0 };
    provider.seen.push(seen);
    if (provider.answer) return provider.answer(response, seen);
    const api = method === 'POST' && APIS.find(([pattern]) => pattern.test(url.split('?')[0]))?.[1];
    if (!api) return sendJson(response, 200, { input_tokens: 1, totalTokens: 1, data: [] });
    try {
      seen.body = JSON.parse(seen.text);
      const { reply, events } = api(seen, provider, ++turn);
      if (seen.body.stream || url.includes('alt=sse')) sendEvents(response, events);
      else sendJson(response, 200, reply);
    } catch (error) {
      seen.refusal = error instanceof Refusal ? error.message : 'the body is malformed';
      sendJson(response, 400, { type: 'error', error: { type: 'invalid_request_error', message: seen.refusal } });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  provider.url = `http://127.0.0.1:${server.address().port}`;
  provider.reset();
  return provider;
}

export const upstreamsAt = (url) => ({
  CONTEXTFOLD_ANTHROPIC_URL: url,
  CONTEXTFOLD_OPENAI_URL: url,
  CONTEXTFOLD_GEMINI_URL: url,
});
