import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';

const CORS = { 'access-control-allow-origin': '*', 'access-control-allow-headers': 'authorization, content-type' };

/** One request to the server, which hangs until the test answers it. */
function callOf(request, body, response) {
  const call = {
    path: request.url,
    headers: request.headers,
    body,
    response,
    write(text) {
      if (!response.headersSent) response.writeHead(200, { ...CORS, 'content-type': 'text/event-stream' });
      response.write(text);
    },
    event: (value) => call.write(`data: ${JSON.stringify(value)}\n\n`),
    say: (content) => call.event({ choices: [{ delta: { content } }] }),
    finish(content = '') {
      call.event({ choices: [{ delta: { content }, finish_reason: 'stop' }] });
      response.end('data: [DONE]\n\n');
    },
    text: (status, type, text) => response.writeHead(status, { ...CORS, 'content-type': type }).end(text),
    json: (status, value) => call.text(status, 'application/json', JSON.stringify(value)),
  };
  return call;
}

/** A Chat Completions server on loopback, until the test ends. `next` waits for its next request. */
export async function modelServer() {
  const calls = [];
  let taken = 0;
  const server = createServer(async (request, response) => {
    if (request.method === 'OPTIONS') response.writeHead(204, CORS).end();
    else calls.push(callOf(request, await json(request), response));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    calls,
    close,
    async next() {
      await expect.poll(() => calls.length).toBeGreaterThan(taken);
      return calls[taken++];
    },
  };
}
