import { env, SELF } from 'cloudflare:test';
import { expect, test } from 'vitest';
import { claims } from '../../src/worker/claims.ts';
import { configuredSummariser } from '../../src/worker/conversations/settings.ts';
import { createApp } from '../../src/worker/index.ts';
import { agentRequest, chatTurns, exchange, FORMATS, fileText, screenshot } from './histories.ts';

/** A client for one conversation: `call('POST /compact?budget=1')`. */
function client(id = crypto.randomUUID(), key = 'test-key-a') {
  return async (route, body, headers = {}) => {
    const [method, path = ''] = route.split(' ');
    const response = await SELF.fetch(`https://worker.test/v1/conversations/${id}${path}`, {
      method,
      headers: { 'x-contextfold-key': key, ...headers },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    return { status: response.status, headers: response.headers, text, json: JSON.parse(text) };
  };
}

test.each(FORMATS)('a conversation in %s is appended to, compacted, recalled from and restored', async (format) => {
  const call = client();
  const request = agentRequest(format);
  expect((await call('POST /messages', request)).json).toMatchObject({ index: 0, duplicate: false });
  expect((await call('GET')).json).toEqual(request);
  expect((await call('POST /compact?budget=3000')).json).toMatchObject({ compacted: true, fits: true });
  expect((await call('GET')).text).not.toContain(JSON.stringify(fileText(101)));
  expect((await call('GET /recall?query=rate_101_5')).json.text).toContain('rate_101_5 = 13266');
  expect((await call('POST /undo')).json).toMatchObject({ compacted: false });
  expect((await call('GET')).json).toEqual(request);
});

test('prepare, pin, rewind, status and delete', async () => {
  const call = client();
  await call('POST /messages', { messages: chatTurns(60) });
  await call('POST /pin?index=7');
  const prepared = (await call('POST /prepare?budget=3000')).json;
  expect(prepared).toMatchObject({ fits: true, sources: expect.arrayContaining([7]) });
  expect((await call('GET')).headers.get('x-contextfold-revision')).toBe(prepared.revision);
  expect((await call('POST /unpin?index=7')).json.pins).toEqual([]);
  await call('POST /rewind?length=4');
  expect((await call('GET')).json).toEqual({ messages: chatTurns(2) });
  expect((await call('DELETE')).json).toMatchObject({ exists: false });
  expect([(await call('GET')).status, (await call('GET /log')).status]).toEqual([404, 404]);
  await call('POST /messages', chatTurns(1));
  expect((await call('GET /status')).json).toMatchObject({ exists: true, length: 2 });
});

test('what was sent comes back byte for byte, before and after a compaction', async () => {
  const call = client();
  const input = '{"z":1.0,"10":"\\u00e9","2":9007199254740993}';
  const first = '{"role":"user", "content":"Look it up.","9":1e2}';
  const use = `{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"get","input":${input}}]}`;
  const result = '{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"ok"}]}';
  await call('POST /messages', `{"seed":12345678901234567891,"messages":[${first},${use},${result}]}`);
  await call('POST /pin?index=1');
  await call('POST /messages', { model: 'claude-sonnet-4-5', messages: chatTurns(40) });
  for (const route of ['GET', 'GET /log', 'POST /prepare?budget=2500', 'GET']) {
    const { text } = await call(route);
    for (const sent of [first, use, '"seed":12345678901234567891']) expect(text).toContain(sent);
  }
  expect((await call('GET /status')).json.compacted).toBe(true);
});

test('a message larger than a row is stored whole', async () => {
  const call = client();
  const messages = [{ role: 'user', content: 'é🦊 word '.repeat(500_000) }];
  await call('POST /messages', { messages });
  expect((await call('GET')).text === JSON.stringify({ messages })).toBe(true);
});

test('an append that is retried with its idempotency key adds nothing twice', async () => {
  const call = client();
  const send = (messages) => call('POST /messages', { messages }, { 'Idempotency-Key': 'turn-1' });
  const replies = await Promise.all([0, 1, 2].map(() => send(chatTurns(1))));
  expect(replies.map(({ json }) => json.duplicate).sort()).toEqual([false, true, true]);
  expect((await send(chatTurns(2))).status).toBe(409);
  expect((await call('GET')).json.messages).toEqual(chatTurns(1));
});

test('each key sees only its own conversations', async () => {
  const [mine, theirs] = [client('shared'), client('shared', 'test-key-b')];
  await mine('POST /messages', chatTurns(1));
  for (const route of ['GET', 'GET /log', 'GET /recall?reference=m0', 'POST /rewind?length=0']) {
    expect((await theirs(route)).status).toBe(404);
  }
  await theirs('DELETE');
  expect((await mine('GET')).json.messages).toEqual(chatTurns(1));
  expect((await client('shared', 'no-such-key')('GET')).status).toBe(401);
});

test('a key that replaces another has its conversations, and the old key has nothing', async () => {
  await client('kept')('POST /messages', chatTurns(1));
  async function read(key, CONTEXTFOLD_KEY_HISTORY) {
    const settings = { ...env, CONTEXTFOLD_KEYS: 'second, third, other', CONTEXTFOLD_KEY_HISTORY };
    const init = { headers: { 'x-contextfold-key': key } };
    const response = await createApp().request('/v1/conversations/kept', init, settings);
    const { messages, error } = await response.json();
    return messages ?? error.code;
  }
  for (const history of ['test-key-a second third', 'x other,\n second third\r\n test-key-a second\n']) {
    expect([await read('second', history), await read('third', history)]).toEqual([chatTurns(1), chatTurns(1)]);
    expect([await read('test-key-a', history), await read('other', history)]).toEqual(['unauthorized', 'not_found']);
  }
  for (const history of ['test-key-a,second', 'test-key-a second, test-key-b second', 'second third second']) {
    expect(await read('second', history)).toBe('not_configured');
  }
});

test('the log is paged, a thousand events at a time', async () => {
  const call = client();
  await call('POST /messages', chatTurns(600));
  const { events, next } = (await call('GET /log')).json;
  expect([events.length, next]).toEqual([1000, 1000]);
  expect((await call(`GET /log?from=${next}&limit=5`)).json.events.map(({ seq }) => seq)).toEqual([
    1000, 1001, 1002, 1003, 1004,
  ]);
});

test.each([
  ['POST /compact', undefined, 400, 'invalid_option', 'budget'],
  ['POST /compact?budget=lots', undefined, 400, 'invalid_option', 'budget'],
  ['POST /compact?budget=500&baseUrl=http://127.0.0.1', undefined, 400, 'invalid_option', 'baseUrl'],
  ['POST /compact?budget=500&summariser=openai', undefined, 400, 'invalid_option', 'summariser'],
  ['POST /rewind?length=3', undefined, 400, 'invalid_option', 'length'],
  ['GET /recall', undefined, 400, 'invalid_option', 'reference'],
  ['POST /undo', undefined, 409, 'conflict', ''],
  ['POST /messages', '{"messages":[', 400, 'invalid_json', ''],
  ['POST /messages', '{"messages":[{"role":"user"}]}', 400, 'invalid_request', 'messages[0].content'],
  ['POST /messages', '['.repeat(300), 400, 'too_deep', ''],
  ['GET /compact', undefined, 405, 'invalid_request', ''],
])('%s is refused with its cause, and changes nothing (%#)', async (route, body, status, code, path) => {
  const call = client();
  await call('POST /messages', chatTurns(1));
  expect(await call(route, body)).toMatchObject({ status, json: { error: { code, path } } });
  expect((await call('GET /status')).json.events).toBe(3);
});

test('every route is in the OpenAPI document', async () => {
  const { paths } = await (await SELF.fetch('https://worker.test/openapi.json')).json();
  expect(Object.keys(paths['/v1/conversations/{id}'])).toEqual(['get', 'delete']);
  for (const name of ['messages', 'prepare', 'compact', 'undo', 'rewind', 'pin', 'unpin', 'recall', 'log', 'status']) {
    expect(paths).toHaveProperty([`/v1/conversations/{id}/${name}`]);
  }
  expect(paths['/v1/conversations/{id}/compact'].post.parameters).toContainEqual(
    expect.objectContaining({ name: 'budget', required: true }),
  );
});

test('an app without the binding says which to add', async () => {
  const headers = { 'x-contextfold-key': 'test-key-a' };
  const response = await createApp().request('/v1/conversations/a', { headers }, { ...env, CONVERSATIONS: undefined });
  expect([response.status, await response.text()]).toEqual([503, expect.stringContaining('CONVERSATIONS')]);
});

test.each([
  [{ CONTEXTFOLD_SUMMARISER_MODEL: 'm' }, /set CONTEXTFOLD_SUMMARISER to/],
  [{ CONTEXTFOLD_SUMMARISER: 'openai' }, /CONTEXTFOLD_SUMMARISER_MODEL/],
  [
    { CONTEXTFOLD_SUMMARISER: 'OpenAI', CONTEXTFOLD_SUMMARISER_MODEL: 'm', CONTEXTFOLD_SUMMARISER_WINDOW: '8k' },
    /_WINDOW/,
  ],
])('a summariser that is half configured is named, not ignored (%#)', (settings, message) => {
  expect(() => configuredSummariser(settings)).toThrow(message);
});

test('a body that takes most of the room for large ones is appended, and leaves the room free', async () => {
  const call = client();
  const messages = [{ role: 'user', content: 'x'.repeat(10.5 * 2 ** 20) }];
  for (const length of [1, 2]) expect((await call('POST /messages', messages)).json).toMatchObject({ length });
});

test('a conversation goes on past 24 screenshots of a megabyte, and each view is accounted for until it is sent', async () => {
  const id = crypto.randomUUID();
  const call = client(id);
  const look = (n) =>
    call('POST /messages', exchange('anthropic', n, { tool: 'screenshot', text: [screenshot(2 ** 20, n)] }));
  await call('POST /messages', { model: 'claude-sonnet-4-5', messages: [{ role: 'user', content: 'Find the form.' }] });
  for (let n = 0; n < 26; n++) await look(n);
  expect((await call('GET')).status).toBe(413);
  expect((await call('POST /compact?budget=32000')).json).toMatchObject({ compacted: true, fits: true });
  for (let n = 26; n < 46; n++) {
    await look(n);
    if (n % 5 === 0) expect((await call('POST /prepare?budget=32000')).json.fits).toBe(true);
  }

  const held = () => [...claims].reduce((sum, { bytes }) => sum + bytes, 0);
  const headers = { 'x-contextfold-key': 'test-key-a' };
  const unread = await SELF.fetch(`https://worker.test/v1/conversations/${id}`, { headers });
  const whileUnread = held();
  const { byteLength } = await unread.arrayBuffer();
  expect(byteLength).toBeGreaterThan(2 ** 21);
  expect(whileUnread).toBeGreaterThanOrEqual(byteLength);
  await expect.poll(held).toBe(0);
}, 120_000);
