// The recall tool must not harm a request or a reply. Each test sends a history that has been cut, in each format.
import { afterAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { compactionMiddleware } from '../../src/adapters/ai-sdk.ts';
import { compactingFetch } from '../../src/adapters/fetch.ts';
import { readTranscript } from '../../src/formats/read.ts';
import { countRequest } from '../../src/index.ts';
import { assistant, exchange, image, png, times, user } from '../support/conversation.ts';
import { render } from '../support/render.ts';
import { messagesOf, withMessages } from '../support/wire.ts';
import { PICTURE } from '../support/writers/shared.ts';
import { readFile } from './agents.ts';
import { readsModule, startProvider } from './provider/server.ts';
import { budget, extendsLast, lookUp, TOOL } from './recall-promises.ts';

const provider = await startProvider();
beforeEach(() => provider.reset());
afterAll(() => provider.close());

const PATHS = {
  anthropic: '/v1/messages',
  'openai-chat': '/v1/chat/completions',
  'openai-responses': '/v1/responses',
  gemini: '/v1beta/models/gemini-3-pro:generateContent',
  'bedrock-converse': '/model/us.anthropic.claude-sonnet-4-5-20250929-v1%3A0/converse',
  ollama: '/api/chat',
};
const FORMATS = Object.keys(PATHS);

const work = times(24, (i) => exchange(`c${i}`, 'read_file', { path: `${i}.ts` }, readFile(`${i}`)));

function requestIn(format, opening = [user('Go.')], settings = {}) {
  const request = render(format, [opening, work, assistant('Read.'), user('Go on.')], {
    tools: ['read_file'],
    ...settings,
  });
  const calls = (request.contents ?? []).flatMap(({ parts }) => parts).filter((part) => part.functionCall);
  for (const call of calls) call.thoughtSignature = 'c2lnbmVk';
  return format === 'ollama' ? { ...request, stream: false } : request;
}

function poster(format, options) {
  const fetch = compactingFetch({ budget, ...options });
  return (body, path = PATHS[format]) => fetch(provider.url + path, { method: 'POST', body: JSON.stringify(body) });
}

/** Sends one request through the AI SDK middleware to a model that gives these replies, and returns what it was sent. */
async function throughAiSdk(params, ...replies) {
  const sent = [];
  const doGenerate = async (given) => ({
    content: replies[sent.push(given) - 1] ?? [],
    finishReason: { unified: 'stop' },
  });
  await compactionMiddleware({ budget }).wrapGenerate({
    params,
    model: { provider: 'own', modelId: 'gpt-5', doGenerate },
  });
  return sent;
}

describe('strict tools', () => {
  const toolsOf = (body) => body.toolConfig?.tools ?? body.tools;
  const inner = (tool) => tool.function ?? tool.toolSpec ?? tool;
  function strictRequest(format, count, strictCount = count) {
    const request = requestIn(format, undefined, { tools: times(count, (i) => `tool${i}`) });
    for (const tool of toolsOf(request).slice(0, strictCount)) inner(tool).strict = true;
    return request;
  }

  test.each(['anthropic', 'openai-chat', 'openai-responses', 'bedrock-converse', 'ai-sdk'])(
    'stay all strict in %s',
    async (format) => {
      const request = strictRequest(format, 2);
      const [body] =
        format === 'ai-sdk'
          ? await throughAiSdk(request)
          : await poster(format)(request).then(() => [provider.seen[0].body]);
      const ours = inner(toolsOf(body)[2]);
      expect(ours).toMatchObject({ name: TOOL, strict: true });
      expect(JSON.stringify(ours)).toContain('"additionalProperties":false');
    },
  );

  test.each([
    ['openai-chat', 2, 1, undefined],
    ['openai-chat', 20, 20, true],
    ['anthropic', 20, 20, undefined],
  ])(
    'in %s, beside %i tools of which %i are strict, ours has strict %s',
    async (format, count, strictCount, strict) => {
      await poster(format)(strictRequest(format, count, strictCount));
      expect(inner(provider.seen[0].body.tools[count]).strict).toBe(strict);
    },
  );
});

describe('a forced tool', () => {
  test.each([
    ['anthropic', () => ({ tool_choice: { type: 'tool', name: 'read_file' } })],
    ['openai-chat', () => ({ tool_choice: 'required' })],
    ['openai-responses', () => ({ tool_choice: { type: 'function', name: 'read_file' } })],
    ['gemini', () => ({ toolConfig: { functionCallingConfig: { mode: 'ANY', allowedFunctionNames: ['read_file'] } } })],
    ['bedrock-converse', ({ toolConfig }) => ({ toolConfig: { ...toolConfig, toolChoice: { any: {} } } })],
  ])('changes nothing else in %s', async (format, forcing) => {
    const [post, request] = [poster(format), requestIn(format)];
    await post(request);
    await post({ ...request, ...forcing(request) });
    const [free, forced] = provider.seen;
    expect(free.text).toContain(TOOL);
    expect(forced.body).toEqual({ ...free.body, ...forcing(free.body) });
  });

  test('changes nothing else in the AI SDK', async () => {
    const toolChoice = { type: 'required' };
    const [free] = await throughAiSdk(requestIn('ai-sdk'));
    expect(await throughAiSdk({ ...requestIn('ai-sdk'), toolChoice })).toEqual([{ ...free, toolChoice }]);
  });
});

describe('what the model said before a look-up', () => {
  test('opens the first block of text', async () => {
    provider.script.push({ text: 'The lease is short.', calls: [lookUp('m0')] }, { text: 'So renew it.' });
    const { content } = await (await poster('anthropic')(requestIn('anthropic'))).json();
    expect(content.filter(({ type }) => type === 'text')).toEqual([
      { type: 'text', text: 'The lease is short.\n\nSo renew it.' },
    ]);
  });

  test.each(FORMATS)('is kept in %s when the last reply only calls a tool', async (format) => {
    provider.script.push({ text: 'The lease is short.', calls: [lookUp('m0')] }, { calls: [readsModule(1)] });
    const reply = await (await poster(format)(requestIn(format))).text();
    expect(reply).toMatch(/The lease is short\..*module-1/s);
    expect(reply).not.toContain(TOOL);
  });

  test.each(FORMATS)('does not spoil an answer in JSON in %s', async (format) => {
    provider.script.push({ text: 'Let me look.', calls: [lookUp('m0')] }, { text: '{"months":3}' });
    const reply = await (await poster(format)(requestIn(format))).text();
    expect([reply.includes('months'), reply.includes('Let me look.')]).toEqual([true, false]);
  });
});

test.each(['shell_call', 'clock_call'])(
  'a look-up beside a hosted %s is answered, and put back later',
  async (type) => {
    const hosted = [
      { type, id: 'h', call_id: 'hosted', status: 'completed' },
      { type: `${type}_output`, id: 'o', call_id: 'hosted', output: 'noon' },
    ];
    const ours = { type: 'function_call', call_id: 'ours', name: TOOL, arguments: '{"query":"zzyzx"}' };
    const said = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Found it.' }] };
    const outputs = [[...hosted, ours], [said], [said]];
    provider.answer = (response, seen) => {
      seen.body = JSON.parse(seen.text);
      response.end(JSON.stringify({ id: `r${outputs.length}`, status: 'completed', output: outputs.shift() }));
    };
    const [post, request] = [poster('openai-responses'), requestIn('openai-responses')];
    const { output } = await (await post(request)).json();
    expect(output).toEqual([...hosted, said]);
    await post({ ...request, input: [...request.input, ...output, { role: 'user', content: 'Thanks.' }] });
    expect([1, 2].map((at) => extendsLast(provider.seen, at))).toEqual([true, true]);
  },
);

describe.each([
  ['anthropic', PATHS.anthropic],
  ['openai-chat', PATHS['openai-chat']],
  ['openai-responses', PATHS['openai-responses']],
  ['gemini', '/v1beta/models/gemini-3-pro:streamGenerateContent?alt=sse'],
  ['bedrock-converse', `${PATHS['bedrock-converse']}-stream`],
  ['ollama', PATHS.ollama],
])('a stream in %s', (format, path) => {
  test('shows nothing of a look-up, wherever it ends', async () => {
    const request = { ...requestIn(format), stream: true };
    provider.script.push({ text: 'Let me look.', calls: [lookUp('zzyzx')] });
    const whole = await fetch(provider.url + path, { method: 'POST', body: JSON.stringify(request) });
    const bytes = Buffer.from(await whole.arrayBuffer());
    const ends = [TOOL, 'zyzx'].flatMap((word) =>
      [bytes.indexOf(word), bytes.lastIndexOf(word)].filter((at) => at > 0).map((at) => at + word.length),
    );
    for (const end of ends) {
      const broken = async () =>
        new Response(bytes.subarray(0, end), { headers: { 'content-type': whole.headers.get('content-type') } });
      const shown = await (await poster(format, { fetch: broken })(request, path)).text();
      expect(shown).not.toMatch(/recall_context|zyzx/);
      expect(shown).toContain('ended in the middle of an event');
    }
    expect(ends.length).toBeGreaterThan(1);
  });
});

describe('a look-up of an image', () => {
  const plan = png(320, 240, 120);
  const opening = [
    user('Start.'),
    assistant('Ready.'),
    user('The floor plan.', image(plan)),
    exchange('s', 'screenshot', {}, 'Taken.', { image: true }),
  ];
  function referenceTo(request, format, kind) {
    const { messages } = readTranscript(request, format);
    const isIt = (part) => part.kind === kind && part.media;
    const at = messages.findIndex(({ parts }) => parts.some(isIt));
    return `m${at}.${messages[at].parts.findIndex(isIt)}`;
  }
  /** For each request, how many more copies of a file it has than the first one, which the cut may have left one. */
  const copiesAdded = (data) =>
    provider.seen.map(({ text }) => text.split(data).length - provider.seen[0].text.split(data).length);
  const CASES = [
    ...FORMATS.map((format) => [format, 'media', plan]),
    ...['anthropic', 'gemini', 'bedrock-converse', 'ollama'].map((format) => [format, 'result', PICTURE]),
  ];

  test.each(CASES)('returns it in %s, from a part of the kind %s', async (format, kind, data) => {
    const state = new Map();
    const request = requestIn(format, opening);
    provider.script.push({ calls: [lookUp(referenceTo(request, format, kind))] }, { text: 'Seen.' }, { text: 'Fine.' });
    await poster(format, { state })(request);
    const more = messagesOf(render(format, [assistant('Seen.'), user('Thanks.')]));
    await poster(format, { state })(withMessages(request, [...messagesOf(request), ...more]));

    expect(copiesAdded(data)).toEqual([0, 1, 1]);
    expect(extendsLast(provider.seen, 2)).toBe(true);
    expect(provider.refusals()).toEqual([]);
    expect([...state.values()].join()).not.toContain(data);
  });

  test.each([
    ['media', 'user', plan],
    ['result', 'tool', PICTURE],
  ])('in the AI SDK, a part of the kind %s goes back in a %s message', async (kind, role, data) => {
    const request = requestIn('ai-sdk', opening);
    const input = JSON.stringify({ query: referenceTo(request, 'ai-sdk', kind) });
    const [, { prompt }] = await throughAiSdk(request, [
      { type: 'tool-call', toolCallId: 'ours', toolName: TOOL, input },
    ]);
    expect([prompt.at(-1).role, JSON.stringify(prompt.at(-1)).includes(data)]).toEqual([role, true]);
  });

  test("beside a call of the caller's, follows all the results", async () => {
    const [post, request] = [poster('openai-chat'), requestIn('openai-chat', opening)];
    provider.script.push({ calls: [lookUp('m2'), readsModule(1)] });
    const { message } = (await (await post(request)).json()).choices[0];
    const result = { role: 'tool', tool_call_id: message.tool_calls[0].id, content: 'ok' };
    await post({ ...request, messages: [...request.messages, message, result] });
    const tail = provider.seen[1].body.messages.slice(-4);
    expect(tail.map(({ role }) => role)).toEqual(['tool', 'tool', 'assistant', 'user']);
    expect(JSON.stringify(tail[3])).toContain(plan);
    expect(provider.refusals()).toEqual([]);
  });

  test('says so if the provider refuses it', async () => {
    provider.script.push({ calls: [lookUp('m2')] }, { status: 400, message: 'no images here' }, { text: 'Done.' });
    expect((await poster('anthropic')(requestIn('anthropic', opening))).status).toBe(200);
    expect(copiesAdded(plan)).toEqual([0, 1, 0]);
    expect(provider.seen[2].text).toContain('cannot be shown');
  });

  test('says so if it does not fit the budget', async () => {
    const huge = png(4000, 4000);
    const request = requestIn('anthropic', [
      user('Start.'),
      assistant('Ready.'),
      user(
        'Plans.',
        times(9, () => image(huge)),
      ),
    ]);
    provider.script.push({ calls: [lookUp('m2')] });
    await poster('anthropic')(request);
    expect(provider.seen[1].text).toContain('cannot be shown');
    expect(countRequest(provider.seen[1].body).total).toBeLessThanOrEqual(budget);
  });

  test('can follow a search, which says that a message has one', async () => {
    provider.script.push({ calls: [lookUp('floor plan')] });
    await poster('anthropic')(requestIn('anthropic', opening));
    expect(provider.seen[1].text).toContain('it came with an attachment, under ref m2.1');
  });
});

test('a look-up is answered and kept where the system text alone is over the budget', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const system = times(6, (i) => readFile(`${900 + i}`)).join('\n');
  const [post, request] = [
    poster('openai-chat', { budget: 2000 }),
    requestIn('openai-chat', [user('Go.'), work, work], { system }),
  ];
  provider.script.push({ calls: [lookUp('m3')] }, { text: 'Yes.' });
  await post(request);
  await post({
    ...request,
    messages: [...request.messages, { role: 'assistant', content: 'Yes.' }, { role: 'user', content: 'Thanks.' }],
  });
  expect(provider.seen[1].body.messages.at(-1).content).toBe(readFile('0'));
  expect(extendsLast(provider.seen, 2)).toBe(true);
});

test.each([
  ['another end user', { user: 'b' }, 'Customer A.'],
  ['another system text', {}, 'Customer B.'],
])('a look-up does not reach %s', async (_, fields, system) => {
  const post = poster('openai-chat');
  const first = {
    ...requestIn('openai-chat', undefined, { system: 'Customer A.' }),
    ...(fields.user && { user: 'a' }),
  };
  const second = { ...requestIn('openai-chat', undefined, { system }), ...fields };
  provider.script.push({ calls: [lookUp('zzyzx')] }, { text: 'Yes.' });
  await post(first);
  const more = [
    { role: 'assistant', content: 'Yes.' },
    { role: 'user', content: 'Thanks.' },
  ];
  for (const request of [second, first]) await post({ ...request, messages: [...request.messages, ...more] });
  expect(provider.seen.slice(2).map(({ text }) => text.includes('zzyzx'))).toEqual([false, true]);
});
