import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** The documented shapes of a reply. `stop` is `done`, `length` or `tool`. */
export const REPLIES = {
  openai: (text, stop = 'done') => ({
    id: 'chatcmpl-1',
    object: 'chat.completion',
    choices: [
      {
        index: 0,
        message: { role: 'assistant', content: text, refusal: null },
        finish_reason: { done: 'stop', length: 'length', tool: 'tool_calls' }[stop],
      },
    ],
  }),
  anthropic: (text, stop = 'done') => ({
    id: 'msg_1',
    type: 'message',
    role: 'assistant',
    content: [{ type: 'thinking', thinking: 'Let me see.', signature: 's' }, ...(text ? [{ type: 'text', text }] : [])],
    stop_reason: { done: 'end_turn', length: 'max_tokens', tool: 'tool_use' }[stop],
  }),
};

/**
 * A model on loopback for the length of a test. `answer(body, count, response)` returns `{ status, headers, body }`,
 * or nothing to leave the request hanging.
 */
export async function modelServer(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push({ url: request.url, headers: request.headers, body, closed: once(response, 'close') });
    const reply = await answer(body, requests.length, response);
    if (!reply) return;
    response.writeHead(reply.status ?? 200, { 'content-type': 'application/json', ...reply.headers });
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body ?? {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
