import { readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { afterAll, beforeEach, expect, test, vi } from 'vitest';
import { compactingFetch } from '../../src/adapters/fetch.ts';
import { anthropicAgent, chatAgent, geminiAgent, ollamaAgent, responsesAgent, run } from './agents.ts';
import { adapterPromises } from './promises.ts';
import { startProvider } from './provider/server.ts';

const provider = await startProvider();
beforeEach(() => provider.reset());
afterAll(() => provider.close());

function connect(options) {
  const reports = [];
  const fetch = compactingFetch({ ...options, onReport: (report) => reports.push(report) });
  return { baseUrl: () => provider.url, fetch, reports };
}

adapterPromises(provider, connect, {
  claude: anthropicAgent,
  chat: chatAgent,
  responses: responsesAgent,
  gemini: geminiAgent,
  ollama: ollamaAgent,
});

const sample = readFileSync(new URL('../../examples/conversation.json', import.meta.url), 'utf8');
const post = { method: 'POST', body: sample };
const messagesUrl = `${provider.url}/v1/messages`;

test.each([
  ['/v1/messages/count_tokens', post],
  ['/v1/messages/batches', post],
  ['/v1/threads/thread_1/messages', post],
  ['/v1/responses/input_tokens', post],
  ['/v1/responses/compact', post],
  ['/v1beta/models/gemini-3-pro:countTokens', post],
  ['/v1/publishers/anthropic/models/count-tokens:rawPredict', post],
  ['/v1/chat/completions', undefined],
  ['/v1/messages', { ...post, headers: { authorization: 'AWS4-HMAC-SHA256 Signature=abc' } }],
])('%s is passed on with the very same arguments', async (path, init) => {
  const fetch = vi.fn(async () => new Response());
  await compactingFetch({ budget: 2000, fetch, onSkip() {} })(provider.url + path, init);
  expect(fetch.mock.calls[0][0]).toBe(provider.url + path);
  expect(fetch.mock.calls[0][1]).toBe(init);
});

test('a body is compacted whether it comes as text, bytes, a stream or a Request', async () => {
  const { fetch } = connect({ budget: 2000 });
  const headers = { 'content-length': String(Buffer.byteLength(sample)), 'x-api-key': 'provider-key' };
  await fetch(messagesUrl, { ...post, headers });
  await fetch(new URL(messagesUrl), { method: 'post', headers, body: Buffer.from(sample) });
  await fetch(messagesUrl, { ...post, headers, body: new Blob([sample]).stream(), duplex: 'half' });
  await fetch(new Request(messagesUrl, { ...post, headers }));
  expect(provider.refusals()).toEqual([]);
  expect(provider.seen[0].text.length).toBeLessThan(sample.length / 2);
  expect(provider.seen.map((seen) => [seen.text, seen.headers['x-api-key']])).toEqual(
    Array(4).fill([provider.seen[0].text, 'provider-key']),
  );
});

test('a request with nothing to do keeps its bytes', async () => {
  const body =
    '\n{ "model": "gpt-5", "seed": 9007199254740993, "messages": [{"role": "user", "content": "\\u0048i"}] }\n';
  await connect({ budget: 2000 }).fetch(`${provider.url}/v1/chat/completions`, { method: 'POST', body });
  expect(provider.seen[0].text).toBe(body);
});

test("the caller's own betas and choice of binding stand", async () => {
  const { fetch } = connect({ model: 'claude-opus-5-5' });
  const send = (thinking) =>
    fetch(messagesUrl, {
      method: 'POST',
      headers: { 'anthropic-beta': 'their-beta' },
      body: JSON.stringify({ thinking, messages: [{ role: 'user', content: 'Hi' }] }),
    });
  await send({ type: 'enabled', budget_tokens: 2000 });
  await send({ type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'error' } });
  const [added, kept] = provider.seen;
  expect(added.headers['anthropic-beta']).toBe('their-beta,thinking-binding-controls-2026-08-01');
  expect(kept.body.thinking.block_binding.prefix_mismatch_behavior).toBe('error');
  // The second is refused for lacking the beta, which is the caller's own doing, and is not retried.
  expect(provider.seen).toHaveLength(2);
});

test('the model is read from the URL where the body has none', async () => {
  const onReport = vi.fn();
  const url = `${provider.url}/v1/projects/p/locations/l/publishers/anthropic/models/claude-opus-5-5:streamRawPredict`;
  await compactingFetch({ onReport })(url, { method: 'POST', body: '{"messages":[{"role":"user","content":"Hi"}]}' });
  expect(onReport.mock.calls[0][0]).toMatchObject({ format: 'anthropic', bindsThinking: true });
});

test.each([
  ['{"messages": [', 'invalid_json'],
  ['{"messages": [{"role": "narrator"}]}', 'invalid_request'],
])('the unreadable %s goes out as it came, and the caller is told', async (body, code) => {
  const onSkip = vi.fn();
  const response = await compactingFetch({ budget: 10, onSkip })(messagesUrl, { method: 'POST', body });
  expect([response.status, provider.seen[0].text, onSkip.mock.calls[0][0].code]).toEqual([400, body, code]);
});

test('a hook that throws does not cost the caller the reply', async () => {
  const printed = vi.spyOn(console, 'error').mockImplementation(() => {});
  const response = await compactingFetch({ onReport: () => JSON.parse('{') })(messagesUrl, post);
  expect(response.status).toBe(200);
  await vi.waitFor(() => expect(printed).toHaveBeenCalledOnce());
  printed.mockRestore();
});

test('an abort reaches the provider', async () => {
  const controller = new AbortController();
  const closed = vi.fn();
  provider.answer = (response) => {
    response.on('close', closed);
    controller.abort();
  };
  await expect(connect({}).fetch(messagesUrl, { ...post, signal: controller.signal })).rejects.toThrow('aborted');
  await vi.waitFor(() => expect(closed).toHaveBeenCalled());
});

test.each([{ budget: -1 }, { bugdet: 1 }, { fetch: 'yes' }, { onReport: true }])('%j is refused at once', (options) => {
  const path = Object.keys(options)[0];
  expect(() => compactingFetch(options)).toThrow(expect.objectContaining({ code: 'invalid_option', path }));
});

test.each([
  ['an AWS signature', '/model/m/converse', { authorization: 'AWS4-HMAC-SHA256 Signature=abc' }, /AWS signature/],
  ['a damaged compressed body', '/v1/messages', { 'content-encoding': 'zstd' }, /not valid zstd/],
  ["an app's own chat route", '/api/chat', {}, /^model:/],
])('with %s the request goes out as it came, and the caller is told', async (_, path, headers, message) => {
  const onSkip = vi.fn();
  const body = Buffer.from(JSON.stringify({ messages: JSON.parse(sample).messages }));
  await compactingFetch({ budget: 2000, onSkip })(provider.url + path, { method: 'POST', headers, body });
  expect([provider.seen[0].bytes, onSkip.mock.calls]).toEqual([
    body,
    [[expect.objectContaining({ message: expect.stringMatching(message) })]],
  ]);
});

test('a compressed body is compacted, and stays compressed if there is nothing to do', async () => {
  const { fetch } = connect({ budget: 2000 });
  const small = '{"messages":[{"role":"user","content":"Hi"}]}';
  for (const text of [sample, small]) {
    await fetch(messagesUrl, { method: 'POST', body: gzipSync(text), headers: { 'content-encoding': 'gzip' } });
  }
  expect(provider.seen.map(({ headers }) => headers['content-encoding'])).toEqual([undefined, 'gzip']);
  expect(provider.seen[0].refusal).toBeUndefined();
  expect(provider.seen[0].text.length).toBeLessThan(sample.length / 2);
  expect(String(gunzipSync(provider.seen[1].bytes))).toBe(small);
});

test('an observed request goes out unchanged, and the report says what would have been saved', async () => {
  const { fetch, reports } = connect({ budget: 2000, observe: true });
  await fetch(messagesUrl, post);
  expect(provider.seen[0].text).toBe(sample);
  expect(reports).toMatchObject([{ observed: true, fits: true, usage: { output: 9 } }]);
  expect(reports[0].tokensAfter).toBeLessThan(reports[0].tokensBefore / 2);
});

const TOO_LONG = { code: 'context_length_exceeded', message: 'Your input exceeds the context window of this model.' };
const event = (data) => `data: ${JSON.stringify(data)}\n\n`;

test.each([
  ['an event after a comment', chatAgent, true, [': PROCESSING\n\n', event({ error: TOO_LONG })]],
  [
    'a failed response',
    responsesAgent,
    true,
    [
      event({ type: 'response.created', response: {} }),
      event({ type: 'response.failed', response: { error: TOO_LONG } }),
    ],
  ],
  ['an event in two pieces', anthropicAgent, true, ['event: error\n', event({ type: 'error', error: TOO_LONG })]],
  ['a whole body', chatAgent, false, [JSON.stringify({ error: TOO_LONG })]],
])('an overflow that follows a status of 200 as %s is retried', async (_, newAgent, stream, pieces) => {
  const [agent, route] = [newAgent({ stream }), connect({})];
  await run(agent, route, 8);
  provider.answer = async (response) => {
    provider.answer = undefined;
    response.writeHead(200, { 'content-type': stream ? 'text/event-stream' : 'application/json' });
    for (const piece of pieces) await new Promise((resolve) => response.write(piece, () => setTimeout(resolve, 5)));
    response.end();
  };
  expect((await agent(route)).names).toEqual(['read_file']);
  expect(route.reports.at(-1)).toMatchObject({
    recovered: 'overflow',
    cuts: expect.arrayContaining([expect.any(Number)]),
  });
});

test('a stream that has no recall to hide keeps its bytes, and is reported when it is cancelled', async () => {
  const bytes = ': hi\r\n\r\nid: 1\r\ndata: { "type":"message_start", "message":{"usage":{"input_tokens":7}} }\r\n\r\n';
  provider.answer = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).write(bytes);
  const { fetch, reports } = connect({});
  const response = await fetch(messagesUrl, post);
  const reader = response.body.getReader();
  expect([response.url, String(Buffer.from((await reader.read()).value)), reports]).toEqual([messagesUrl, bytes, []]);
  await reader.cancel();
  expect(reports).toMatchObject([{ usage: { uncached: 7 } }]);
});

test.each([
  ['/v1/chat/completions', 'text/event-stream', 'data: [DONE]\n\n'],
  ['/v1/chat/completions', 'text/event-stream', 'data: {"error":{"message":"Overloaded"}}\n\n'],
  ['/v1/chat/completions', 'text/event-stream', '{\n  "error": {\n    "code": 503\n  }\n}\n'],
  ['/api/chat', 'application/x-ndjson', '{"done":true}\n'],
  ['/api/chat', 'application/x-ndjson', '{"error":"Overloaded"}\n'],
])(
  'a stream from %s is reported at its last event or an error, where a client may stop reading',
  async (path, type, last) => {
    provider.answer = (response) => response.writeHead(200, { 'content-type': type }).write(last);
    const { fetch, reports } = connect({});
    const body = JSON.stringify({ model: 'qwen3', messages: [{ role: 'user', content: 'Hello.' }] });
    await (await fetch(provider.url + path, { method: 'POST', body })).body.getReader().read();
    expect(reports).toHaveLength(1);
  },
);

test("the caller's own cache markers stand", async () => {
  const content = [{ type: 'text', text: 'Hi', cache_control: { type: 'ephemeral' } }];
  const messages = [{ role: 'user', content: 'Hi' }];
  for (const fields of [
    { messages: [{ role: 'user', content }] },
    { messages, cache_control: { type: 'ephemeral' } },
  ]) {
    const body = JSON.stringify({ model: 'claude-haiku-4-5', system: 'Be brief.', ...fields });
    await connect({ cacheMarkers: '1h' }).fetch(messagesUrl, { method: 'POST', body });
    expect(provider.seen.at(-1).text).toBe(body);
  }
});

test.each([
  ['claude-haiku-4-5', true],
  ['house-model', false],
])("with %s, old images leave a body that is over Claude's limit in bytes: %s", async (model, leave) => {
  const turn = (letter) => [
    { role: 'assistant', content: 'Another, please.' },
    {
      role: 'user',
      content: [
        { type: 'image', source: { type: 'base64', media_type: 'image/png', data: letter.repeat(4e6) } },
        { type: 'text', text: 'Here.' },
      ],
    },
  ];
  const messages = [{ role: 'user', content: 'Sort my photos.' }, ...[...'ABCDEFGHI'].flatMap(turn)];
  const fetch = vi.fn(async () => new Response());
  await compactingFetch({ fetch })(messagesUrl, { method: 'POST', body: JSON.stringify({ model, messages }) });
  const { body } = fetch.mock.calls[0][1];
  expect([body.length < 32e6, body.includes('IIIIIIII')]).toEqual([leave, true]);
});
