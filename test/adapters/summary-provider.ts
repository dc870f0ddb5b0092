// Stands in front of the loopback provider. That one judges every request, and this one answers those that ask for a
// summary, in each API's own form.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as textOf } from 'node:stream/consumers';
import { startProvider } from './provider/server.ts';

export const asksForSummary = ({ text }) => text.includes('Write a summary of at most');
export const summaryNumber = (n) =>
  `Summary number ${n}. The user asked why invoices are rounded twice. The assistant has read one module after ` +
  'another, and each converts ledger entries to euros. Nothing has been changed, and the cause is still unknown.';

const WRITERS = {
  messages(text, isWhole) {
    const stop_reason = isWhole ? 'end_turn' : 'max_tokens';
    const usage = { input_tokens: 5, output_tokens: 40 };
    const reply = {
      id: 'msg_s',
      type: 'message',
      role: 'assistant',
      content: [{ type: 'text', text }],
      stop_reason,
      usage,
    };
    const events = [
      { type: 'message_start', message: { ...reply, content: [], stop_reason: null } },
      { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
      { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ];
    return { reply, events };
  },
  completions(content, isWhole) {
    const [message, choice] = [
      { role: 'assistant', content },
      { index: 0, finish_reason: isWhole ? 'stop' : 'length' },
    ];
    return {
      reply: { choices: [{ ...choice, message }] },
      events: [{ choices: [{ ...choice, delta: message }] }, '[DONE]'],
    };
  },
  responses(text, isWhole) {
    const item = {
      type: 'message',
      id: 'msg_s',
      role: 'assistant',
      content: [{ type: 'output_text', text, annotations: [] }],
    };
    const status = isWhole ? 'completed' : 'incomplete';
    const incomplete_details = isWhole ? null : { reason: 'max_output_tokens' };
    const usage = { input_tokens: 5, output_tokens: 40 };
    const reply = { id: 'resp_s', created_at: 1, model: 'gpt-5', status, incomplete_details, output: [item], usage };
    const events = [
      { type: 'response.output_item.added', output_index: 0, item: { ...item, content: [] } },
      { type: 'response.output_text.delta', output_index: 0, item_id: item.id, delta: text },
      { type: 'response.output_item.done', output_index: 0, item },
      { type: `response.${status}`, response: reply },
    ];
    return { reply, events };
  },
  enerateContent(text, isWhole) {
    const content = { role: 'model', parts: [{ text }] };
    const reply = { candidates: [{ content, finishReason: isWhole ? 'STOP' : 'MAX_TOKENS' }] };
    return { reply, events: [reply] };
  },
};

/** `onSummary(n)` says how the nth request for a summary is answered: `{ text, isWhole, status, callsTool }`. */
export async function startSummaryProvider() {
  const judge = await startProvider();
  const provider = {
    judge,
    reset() {
      judge.reset();
      Object.assign(provider, { asked: 0, hungUp: 0, onSummary: () => ({}) });
    },
    summaries: () => judge.seen.filter(asksForSummary),
    replies: () => judge.seen.filter((seen) => !asksForSummary(seen)),
    close() {
      server.closeAllConnections();
      server.close();
      judge.close();
    },
  };
  const server = createServer(async (request, response) => {
    const { url, method, headers } = request;
    const body = await textOf(request);
    const { host, connection, 'transfer-encoding': _, ...passed } = headers;
    const judged = await fetch(judge.url + url, { method, headers: passed, body });
    const type = { 'content-type': judged.headers.get('content-type') };
    const said = await judged.text();
    if (!judged.ok || !asksForSummary({ text: body })) return response.writeHead(judged.status, type).end(said);

    const n = ++provider.asked;
    response.on('close', () => response.writableEnded || provider.hungUp++);
    const { text = summaryNumber(n), isWhole = true, status, callsTool } = await provider.onSummary(n);
    if (status || callsTool) return response.writeHead(status ?? 200, type).end(callsTool ? said : '{}');
    const [, write] = Object.entries(WRITERS).find(([end]) => url.split('?')[0].endsWith(end));
    const { reply, events } = write(text, isWhole);
    const line = (event) =>
      `${event.type ? `event: ${event.type}\n` : ''}data: ${event.length ? event : JSON.stringify(event)}\n\n`;
    response
      .writeHead(200, type)
      .end(type['content-type'].includes('json') ? JSON.stringify(reply) : events.map(line).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  provider.url = `http://127.0.0.1:${server.address().port}`;
  provider.reset();
  return provider;
}
