// Requests through the proxy, and a provider that answers them with the usage that a test chooses.
import { sampleConversation } from '../../web/playground/sample.ts';

export const MODEL = 'claude-sonnet-5-5';
export const USAGE = {
  input_tokens: 10,
  cache_read_input_tokens: 9000,
  cache_creation_input_tokens: 990,
  output_tokens: 50,
};

/** An agent's request of some 30,000 tokens. */
export const longRequest = (model = MODEL) => ({ ...sampleConversation(4), model });

export function answerWith(usage = USAGE) {
  const message = { id: 'msg_1', type: 'message', role: 'assistant', content: [], usage };
  return (response, { text }) => {
    if (!text.includes('"stream":true')) {
      return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(message));
    }
    const events = [
      { type: 'message_start', message: { ...message, usage: { ...usage, output_tokens: 1 } } },
      { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: usage.output_tokens } },
      { type: 'message_stop' },
    ];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  };
}

const withKey = (key) => (key ? { 'x-contextfold-key': key } : {});

/** Sends a request to the server at `url`, and reads the reply to its end. */
export async function ask(url, { key = '', options = 'budget=12000', body = longRequest() } = {}) {
  const init = { method: 'POST', headers: withKey(key), body: typeof body === 'string' ? body : JSON.stringify(body) };
  const response = await fetch(`${url}/anthropic/v1/messages?${options}`, init);
  await response.text();
  return response;
}

export const statsAt = async (url, key = '') => (await fetch(`${url}/v1/stats`, { headers: withKey(key) })).json();
