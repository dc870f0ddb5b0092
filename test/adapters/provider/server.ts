// A model provider on loopback. It refuses what the real ones refuse, and unless it is scripted asks to read one more file.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { anthropic } from './anthropic.ts';
import { bedrock } from './bedrock.ts';
import { gemini } from './gemini.ts';
import { ollama } from './ollama.ts';
import { chat, responses } from './openai.ts';
import { halves, Refusal } from './refusal.ts';

const APIS = [
  [/\/v1\/messages$/, anthropic],
  [/\/chat\/completions$/, chat],
  [/\/responses$/, responses],
  [/:(streamG|g)enerateContent$/, gemini],
  [/\/converse(-stream)?$/, bedrock],
  [/\/api\/chat$/, ollama],
];

function sendJson(response, status, value) {
  response.writeHead(status, { 'content-type': 'application/json', 'request-id': 'req_loopback' });
  response.end(JSON.stringify(value));
}

function sendError(response, status, message) {
  const error = { type: status < 500 ? 'invalid_request_error' : 'overloaded_error', message };
  const { url } = response.req;
  const body = url.includes('/converse') ? { message } : url.endsWith('/api/chat') ? { error: message } : undefined;
  sendJson(response, status, body ?? { type: 'error', error });
}

function serverSentEvent(event) {
  const data = typeof event === 'string' ? event : JSON.stringify(event);
  return `${event.type ? `event: ${event.type}\n` : ''}data: ${data}\n\n`;
}

/** `midway` is awaited before the event that follows the first half of the text, and may end the response. */
async function sendEvents(response, { events, type = 'text/event-stream', write = serverSentEvent }, said) {
  response.writeHead(200, { 'content-type': type });
  const half = said.midway && JSON.stringify(halves(said.text)[0]);
  for (const event of events) {
    response.write(write(event));
    if (half && JSON.stringify(event).includes(half)) await said.midway(response);
    if (response.destroyed) return;
  }
  response.end();
}

export const readsModule = (turn) => ({ name: 'read_file', input: { path: `src/module-${turn}.ts` } });

/**
 * What the model does next: the first entry of `script`, or else one more call to read a file. An entry may have
 * `text`, `calls`, `isCutOff` and `midway`, or a `status` and a `message` with which to fail, or be a function of the
 * request that gives one of those.
 */
async function nextMove({ script }, seen, turn, response) {
  const entry = script.shift();
  const said = (typeof entry === 'function' ? await entry(seen, response) : entry) ?? { calls: [readsModule(turn)] };
  return { ...said, calls: (said.calls ?? []).map((call, i) => ({ id: i ? `${turn}_${i}` : turn, ...call })) };
}

export async function startProvider(serverOptions = {}) {
  let turn = 0;
  const provider = {
    /** `answer` takes over from the rules. */
    reset(settings = {}) {
      Object.assign(
        provider,
        { seen: [], script: [], window: Infinity, knowsDropBlock: true, answer: undefined },
        settings,
      );
    },
    refusals: () => provider.seen.filter((seen) => seen.refusal).map((seen) => seen.refusal),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  const server = createServer(serverOptions, async (request, response) => {
    const bytes = await buffer(request);
    const { method, url, headers } = request;
    const seen = { method, url, headers, bytes, text: String(bytes), thinkingKept: 0, thinkingDropped: 0 };
    provider.seen.push(seen);
    if (provider.answer) return provider.answer(response, seen);
    const api = method === 'POST' && APIS.find(([pattern]) => pattern.test(url.split('?')[0]))?.[1];
    if (!api) return sendJson(response, 200, { input_tokens: 1, totalTokens: 1, data: [] });
    try {
      seen.body = JSON.parse(seen.text);
      const thisTurn = ++turn;
      const said = await nextMove(provider, seen, thisTurn, response);
      if (said.status) return sendError(response, said.status, said.message);
      const answer = api(seen, provider, thisTurn, said);
      if (answer.streams ?? (seen.body.stream || url.includes('alt=sse'))) await sendEvents(response, answer, said);
      else sendJson(response, 200, answer.reply);
    } catch (error) {
      seen.refusal = error instanceof Refusal ? error.message : 'the body is malformed';
      sendError(response, 400, seen.refusal);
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
