import * as v from 'valibot';
import { describe, expect, test } from 'vitest';
import sample from '../../examples/conversation.json' with { type: 'json' };
import { dataOptions } from '../../src/described-options.ts';
import { compact, countRequest, recall, score } from '../../src/index.ts';
import { MAX_BODY_BYTES } from '../../src/worker/body.ts';
import { parseOptions } from '../../src/worker/query.ts';
import * as schemas from '../../src/worker/schemas.ts';
import { call, post } from './call.ts';

const plain = (value) => JSON.parse(JSON.stringify(value));

describe('each route answers as the library does, in the shape that OpenAPI gives', () => {
  test.each([
    ['/v1/compact?budget=2000', schemas.compactReply, () => compact(sample, { budget: 2000 })],
    ['/v1/compact?budget=2000&engine=js', schemas.compactReply, () => compact(sample, { budget: 2000, engine: 'js' })],
    ['/v1/compact?budget=10', schemas.compactReply, () => compact(sample, { budget: 10 })],
    [
      '/v1/compact?budget=2500&pins=2&pinTools=edit_file',
      schemas.compactReply,
      () => compact(sample, { budget: 2500, pins: [2], pinTools: ['edit_file'] }),
    ],
    ['/v1/count?counter=o200k', schemas.countReply, () => countRequest(sample, { counter: 'o200k' })],
    ['/v1/score?goal=tax+rule', schemas.scoreReply, () => score(sample, { goal: 'tax rule' })],
    ['/v1/recall?reference=m10', schemas.recallReply, () => recall(sample, 'm10')],
    ['/v1/recall?query=TAX-4&maxTokens=80', schemas.recallReply, () => recall(sample, 'TAX-4', { maxTokens: 80 })],
  ])('%s', async (path, schema, expected) => {
    const response = await post(path, sample);
    const reply = await response.json();
    expect([response.status, reply]).toEqual([200, plain(expected())]);
    expect(v.parse(schema, reply)).toEqual(reply);
  });

  test('the sample is cut by the budget that the README uses, on WASM', async () => {
    const { report } = await (await post('/v1/compact?budget=2000', sample)).json();
    expect(report).toMatchObject({ fits: true, engine: 'wasm' });
    expect(report.tokensBefore).toBeGreaterThan(1.5 * 2000);
  });
});

describe('what was not edited comes back as sent', () => {
  const odd = '"x": {"9": 1.0, "1": 18446744073709551615},"7":"caf\\u00e9\\/","n":9007199254740993';
  const text = JSON.stringify(sample)
    .replaceAll('"tool_use_id"', `${odd},"tool_use_id"`)
    .replaceAll('"role"', `${odd},"role"`)
    .replace('"model"', `${odd},"model"`);

  test('beside an edit too', async () => {
    const reply = await (await post('/v1/compact?budget=3500&disable=whole-exchanges', text)).text();
    const { body, report } = JSON.parse(reply);
    const blocks = body.messages.flatMap((message) => message.content);
    const marked = [body, ...body.messages, ...blocks].filter((item) => item.x);
    expect(report.edits.some((edit) => edit.action === 'shortened')).toBe(true);
    expect(reply.replaceAll('"x":{', '"x": {').split(odd)).toHaveLength(marked.length + 1);
  });

  test('with nothing to do, byte for byte, across chunks that end inside a character', async () => {
    const body = `{ "messages": [ {"role":"user","content":"${'a😀é語'.repeat(30_000)}"} ], ${odd} }`;
    expect(await (await post('/v1/compact', body)).text()).toContain(`{"body":${body},"report":`);
  });

  test("a byte-order mark, CRLF and curl's content type change nothing", async () => {
    const saved = `\uFEFF${JSON.stringify(sample, null, 2).replaceAll('\n', '\r\n')}\r\n`;
    const response = await post('/v1/compact?budget=2000', saved, {
      'content-type': 'application/x-www-form-urlencoded',
    });
    expect(await response.json()).toEqual(plain(compact(sample, { budget: 2000 })));
  });
});

describe('options', () => {
  test('every data option can be written in a query', () => {
    const query = [
      'budget=3e4&counter=o200k&engine=js&format=gemini&model=5&since=0&everyRequest&goal=a,b',
      'cutAt=3,5&clientLimit=90000&modelInfo.window=8000&recall=false&maxBytes=5000&pinFiles=plan.md',
      'pins=1,2&pins=[7]&pinTools=todo,+plan&notices=[note, old]&notices=<hint>&disable=ageing,ledger',
      'keep=.5&ledgerShare=0.2&recent=2&halfLife=6&duplicateThreshold=1&weights={"utility":3}&weights.recency=2',
    ];
    const options = parseOptions(dataOptions, query.join('&'));
    expect(Object.keys(options).sort()).toEqual(Object.keys(dataOptions).sort());
    expect(options).toMatchObject({
      budget: 30_000,
      model: '5',
      everyRequest: true,
      goal: 'a,b',
      pins: [1, 2, 7],
      pinTools: ['todo', 'plan'],
      notices: ['[note, old]', '<hint>'],
      disable: ['ageing', 'ledger'],
      weights: { utility: 3, recency: 2 },
    });
  });

  test('they can travel in a header, and the URL overrides it', async () => {
    const response = await post('/v1/compact?budget=2000', sample, { 'x-contextfold-options': 'budget=9&engine=js' });
    expect((await response.json()).report).toMatchObject({ fits: true, engine: 'js' });
  });
});

describe('a refusal has a code, the path and the cause', () => {
  const wrongBlock = { messages: [{ role: 'user', content: 7 }] };

  test.each([
    ['/v1/compact', '{"messages": [', 400, 'invalid_json', ''],
    ['/v1/compact', '', 400, 'invalid_json', ''],
    ['/v1/compact', 'null', 400, 'invalid_request', ''],
    ['/v1/count', {}, 400, 'invalid_request', 'messages'],
    ['/v1/score', wrongBlock, 400, 'invalid_request', 'messages[0].content'],
    ['/v1/compact', '['.repeat(100_000), 400, 'too_deep', ''],
    ['/v1/compact', `[${'{},'.repeat(300_000)}{}]`, 413, 'too_large', ''],
    ...['32k', '', '0', '1.5', '0x10', '32,000', '1&budget=2'].map((budget) => [
      `/v1/compact?budget=${budget}`,
      [],
      400,
      'invalid_option',
      'budget',
    ]),
    ['/v1/count', Array(150_000).fill({ role: 'user', content: 'x' }), 413, 'too_large', ''],
    ['/v1/compact', { budget: 2000, messages: [] }, 400, 'invalid_option', 'budget'],
    ['/v1/compact?bugdet=1', [], 400, 'invalid_option', 'bugdet'],
    ['/v1/compact?__proto__.x=1', [], 400, 'invalid_option', '__proto__.x'],
    ['/v1/compact?weights.size=1', [], 400, 'invalid_option', 'weights.size'],
    ['/v1/compact?pins=1,x', [], 400, 'invalid_option', 'pins.1'],
    ['/v1/recall', [], 400, 'invalid_option', 'reference'],
    ['/v1/compress', [], 404, 'not_found', ''],
    ['/anthropic/v1/messages', [], 404, 'not_found', ''],
  ])('%s, case %#', async (url, body, status, code, path) => {
    const response = await post(url, body);
    const { error } = v.parse(schemas.errorReply, await response.json());
    expect([response.status, error.code, error.path]).toEqual([status, code, path]);
    expect(error.cause).toMatch(/\w{3}/);
  });

  test('a wrong method is told the right one', async () => {
    const response = await call('/v1/compact');
    expect([response.status, response.headers.get('allow')]).toEqual([405, 'POST']);
  });

  test('an endless body is read no further than the limit', async () => {
    const chunk = new Uint8Array(2 ** 20).fill(32);
    let sent = 0;
    const pull = (controller) => {
      sent += chunk.length;
      controller.enqueue(chunk);
    };
    const response = await call('/v1/compact', { method: 'POST', body: new ReadableStream({ pull }), duplex: 'half' });
    expect([response.status, (await response.json()).error.code]).toEqual([413, 'too_large']);
    expect(sent).toBeLessThan(MAX_BODY_BYTES + 4 * chunk.length);
  });
});

test('an upload that breaks off is no fault of the server', async () => {
  const body = new ReadableStream({ pull: (controller) => controller.error(new Error('gone')) });
  const response = await call('/v1/count', { method: 'POST', body, duplex: 'half' });
  expect([response.status, (await response.json()).error.code]).toEqual([409, 'cancelled']);
});

test('a missing option is told where options go', () => {
  expect(() => parseOptions({ length: v.number() }, '')).toThrow('length: missing; options go in the URL');
});

test('the OpenAPI document lists every route, with the options that are checked', async () => {
  const { paths, components } = await (await call('/openapi.json')).json();
  const routes = ['/health', '/v1/count', '/v1/score', '/v1/recall', '/v1/conversations/{id}/log', '/gemini/{path}'];
  expect(Object.keys(paths)).toEqual(expect.arrayContaining(routes));
  const { parameters } = paths['/v1/compact'].post;
  expect(parameters.map(({ name }) => name)).toEqual(Object.keys(dataOptions));
  expect(parameters[0]).toMatchObject({
    in: 'query',
    required: false,
    schema: { anyOf: expect.arrayContaining([{ type: 'integer', minimum: 1 }]) },
  });
  expect(components.securitySchemes.key.name).toBe('x-contextfold-key');
});
