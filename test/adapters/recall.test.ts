import { afterAll, beforeEach, expect, test } from 'vitest';
import { compactionMiddleware } from '../../src/adapters/ai-sdk.ts';
import { compactingFetch } from '../../src/adapters/fetch.ts';
import { countRequest, recall, recallTool } from '../../src/index.ts';
import { closingInstruction } from '../../src/summaries/prompt.ts';
import * as agents from './agents.ts';
import { sizeOf } from './provider/refusal.ts';
import { readsModule, startProvider } from './provider/server.ts';
import { budget, extendsLast, lookUp, offersTool, pastFirstCut, recallPromises, TOOL } from './recall-promises.ts';

const provider = await startProvider();
beforeEach(() => provider.reset());
afterAll(() => provider.close());

function connect(given) {
  const reports = [];
  const options = { ...given, onReport: (report) => reports.push(report) };
  return {
    baseUrl: () => provider.url,
    fetch: compactingFetch(options),
    middleware: compactionMiddleware(options),
    reports,
  };
}

recallPromises(provider, connect, {
  claude: agents.anthropicAgent,
  chat: agents.chatAgent,
  responses: agents.responsesAgent,
  gemini: agents.geminiAgent,
  bedrock: agents.bedrockAgent,
  ollama: agents.ollamaAgent,
  'the AI SDK on Claude': agents.aiSdkAnthropicAgent,
  'the AI SDK on OpenAI': agents.aiSdkOpenAiAgent,
});

const NO_DROP_BLOCK = { type: 'between_tools' };

async function start(settings, options) {
  const [agent, route] = [agents.anthropicAgent(settings), connect({ budget, ...options })];
  return { agent, route, ...(await pastFirstCut(provider, agent, route)) };
}

test.each([false, true])('the report has the full cost, streaming %s', async (stream) => {
  const { agent, route, query } = await start({ stream });
  expect(route.reports.map(({ cut }) => cut).lastIndexOf(false)).toBe(route.reports.length - 2);
  provider.script.push({ calls: [lookUp(query), lookUp('m0')] }, { text: 'Done.' });
  await agent(route);
  const [first, second] = provider.seen.slice(1).map(({ body }) => sizeOf(body));
  const report = route.reports.at(-1);
  expect(report).toMatchObject({
    model: agents.CLAUDE,
    cut: false,
    recalls: 2,
    usage: { uncached: first + second, output: 18 },
    requests: [
      { purpose: 'reply', usage: { uncached: first } },
      { purpose: 'recall', usage: { uncached: second } },
    ],
    tokensAfter: countRequest(provider.seen[1].body).total,
  });
  expect(report.edits.reduce((sum, edit) => sum + edit.tokensSaved, 0)).toBe(report.tokensBefore - report.tokensAfter);
});

test.each([
  ['claude', () => agents.anthropicAgent({ stream: true, thinking: NO_DROP_BLOCK })],
  ['responses', () => agents.responsesAgent({ stream: true })],
  ['gemini', () => agents.geminiAgent()],
])('a model that looks up much, over several cuts, stays valid and within budget with %s', async (_, newAgent) => {
  const [agent, route] = [newAgent(), connect({ budget })];
  const long = lookUp('m1-m12');
  const when = (said) => (seen) => (offersTool(seen) ? said : { calls: [readsModule(provider.seen.length)] });
  for (let step = 0; step < 45; step++) {
    const own = readsModule(1000 + step);
    provider.script = [[when({ calls: [long] }), { calls: [own] }], [when({ calls: [own, long] })], [], []][step % 4];
    expect((await agent(route)).names).toEqual(['read_file']);
  }
  expect(provider.refusals()).toEqual([]);
  expect(route.reports.filter(({ cut }) => cut).length).toBeGreaterThan(1);
  expect(route.reports.filter(({ recalls }) => recalls).length).toBeGreaterThan(10);
  const sizes = provider.seen.map(({ body }) => countRequest(body, { model: route.reports[0].model }).total);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(budget);
});

test("pins and references go by the caller's own history, with look-ups in between", async () => {
  const { agent, route } = await start({}, { pins: [2] });
  const pinned = JSON.stringify(
    provider.seen[0].body.messages.flatMap(({ content }) => content).find((block) => block.type === 'tool_result'),
  );
  provider.script.push({ calls: [lookUp('m0')] }, { calls: [readsModule(901)] });
  await agents.run(agent, route, 24);
  expect(provider.seen.at(-1).text).toContain(pinned);

  let history = null;
  const watching = {
    ...route,
    fetch: (url, init) => {
      history = JSON.parse(init.body);
      return route.fetch(url, init);
    },
  };
  const { reference } = route.reports.at(-1).edits.findLast((edit) => edit.reference && edit.tokensSaved > 300);
  provider.script.push({ calls: [lookUp(reference)] });
  await agent(watching);
  const answer = provider.seen.at(-1).body.messages.at(-1).content[0].content;
  expect(answer.length).toBeGreaterThan(200);
  expect(answer.slice(0, 200)).toBe(recall(history, reference).text.slice(0, 200));
});

test('the look-ups of the latest turn outlive a cut, and the notes list the others', async () => {
  const { agent, route } = await start({ thinking: NO_DROP_BLOCK });
  let step = 0;
  for (; route.reports.at(-1).cuts.length < 2; step++) {
    provider.script = [{ calls: [lookUp(`zzyzx${step}q`), readsModule(1000 + step)] }];
    await agent(route);
  }
  const blocks = provider.seen.at(-1).body.messages.flatMap(({ content }) => content);
  const queriesIn = (chosen) => [...new Set(JSON.stringify(chosen).match(/zzyzx\d+q/g))];
  const queries = Array.from({ length: step - 1 }, (_, at) => `zzyzx${at}q`);
  expect(queries.length).toBeGreaterThan(1);
  expect(queriesIn(blocks.filter(({ type }) => type === 'tool_use'))).toEqual(queries.slice(-1));
  expect(queriesIn(blocks.filter(({ type }) => type !== 'tool_use'))).toEqual(
    expect.arrayContaining(queries.slice(0, -1)),
  );
  await agent(route);
  expect(extendsLast(provider.seen, provider.seen.length - 1)).toBe(true);
  expect(provider.refusals()).toEqual([]);
});

test("the record lets go of a look-up's answer two cuts later", async () => {
  const stored = new Map();
  let latest = '';
  const set = (key, value) => {
    latest = value;
    stored.set(key, value);
  };
  const state = { get: (key) => stored.get(key), set, delete: (key) => stored.delete(key) };
  const { agent, route, query, line } = await start({}, { state });
  provider.script.push({ calls: [lookUp(query)] });
  await agent(route);
  expect(latest).toContain(line);
  const cuts = () => route.reports.filter(({ cut }) => cut).length;
  for (let step = 0; step < 40 && cuts() < 3; step++) await agent(route);
  expect([latest.includes(query), latest.includes(line)]).toEqual([true, false]);
});

test('a look-up that was cut off is hidden and not answered', async () => {
  const { agent, route, query } = await start({ stream: true });
  provider.script.push({ text: 'Let me look.', calls: [lookUp(query)], isCutOff: true });
  expect(await agent(route)).toMatchObject({ text: 'Let me look.', names: [], waits: false });
  expect(provider.seen).toHaveLength(2);
});

test('a stream goes on without the answer if the provider finds that too long', async () => {
  const { agent, route, query, line } = await start({ stream: true });
  provider.script.push({ calls: [lookUp(query)] }, { status: 400, message: 'prompt is too long' }, { text: 'Done.' });
  expect((await agent(route)).text).toBe('Done.');
  expect(provider.seen.slice(2).map(({ text }) => text.includes(line))).toEqual([true, false]);
});

const user = (content) => ({ role: 'user', content });
const exchange = (turn) => [
  {
    role: 'assistant',
    content: null,
    tool_calls: [{ id: `c${turn}`, type: 'function', function: { name: 'read_file', arguments: '{}' } }],
  },
  { role: 'tool', tool_call_id: `c${turn}`, content: agents.readFile(`${turn}`) },
];
const readTool = { type: 'function', function: { name: 'read_file', parameters: {} } };
const long = {
  model: 'gpt-5',
  tools: [readTool],
  messages: [user('Go.'), ...Array.from({ length: 24 }, (_, i) => exchange(i)).flat()],
};
const post = async ({ fetch }, body, key = 'one') => {
  const init = { method: 'POST', body: JSON.stringify(body), headers: { authorization: key } };
  return (await (await fetch(`${provider.url}/v1/chat/completions`, init)).json()).choices[0].message;
};

test.each([
  ['has no tools', { tools: undefined }, {}],
  ['asks for two replies', { n: 2 }, {}],
  ['turns recall off', {}, { recall: false }],
])('a request that %s hears nothing of the tool', async (_, fields, options) => {
  const route = connect({ budget, ...options });
  await post(route, { ...long, ...fields });
  expect(route.reports[0].cuts).not.toEqual([]);
  expect(provider.seen[0].text).not.toContain(TOOL);
});

test("the caller's own recall tool stays theirs", async () => {
  const tools = [readTool, recallTool('openai-chat')];
  provider.script.push({ calls: [lookUp('m2')] });
  const message = await post(connect({ budget }), { ...long, tools });
  expect(message.tool_calls[0].function.name).toBe(TOOL);
  expect(provider.seen.map(({ body }) => body.tools)).toEqual([tools]);
});

test('look-ups come back only for the same key and the same history, with the arguments as the caller left them', async () => {
  const route = connect({ budget });
  provider.script.push({ calls: [lookUp('zzyzx'), readsModule(901)] });
  const message = await post(route, long);
  const [call] = message.tool_calls;
  const edited = {
    ...message,
    tool_calls: [{ ...call, function: { ...call.function, arguments: '{"path":"edited"}' } }],
  };
  const messages = [...long.messages, edited, { role: 'tool', tool_call_id: call.id, content: 'ok' }];
  await post(route, { ...long, messages }, 'another');
  await post(route, { ...long, messages: messages.with(0, user('No.')) });
  await post(route, { ...long, messages });
  expect(provider.seen.slice(1).map(({ text }) => text.includes('zzyzx'))).toEqual([false, false, true]);
  expect(provider.seen[3].text).toContain('edited');
  expect(provider.refusals()).toEqual([]);
});

test('tools that open the input, as Codex sends them, are joined by the recall tool in their namespace', async () => {
  const { fetch } = connect({ budget });
  const turns = long.messages.filter(({ content }) => content);
  async function send(...tools) {
    const opening = {
      type: 'additional_tools',
      role: 'developer',
      tools: [{ type: 'namespace', name: 'functions', tools }],
    };
    const input = [opening, ...turns.map(({ content }, i) => ({ role: i % 2 ? 'assistant' : 'user', content }))];
    const body = JSON.stringify({ model: 'gpt-5', input });
    await (await fetch(`${provider.url}/v1/responses`, { method: 'POST', body })).text();
    return provider.seen
      .splice(0)
      .map(({ body }) => [body.tools, body.input[0].tools[0].tools.map(({ name }) => name)]);
  }
  const exec = { type: 'custom', name: 'exec' };
  provider.script.push({ calls: [lookUp('m1')] });
  expect(await send(exec)).toEqual(Array(2).fill([undefined, ['exec', TOOL]]));
  provider.script.push({ calls: [lookUp('m1')] });
  expect(await send(exec, recallTool('openai-responses'))).toEqual([[undefined, ['exec', TOOL]]]);
});

test('a request that goes on from a stored response gets the last round, and the answers that it waits for', async () => {
  const { fetch } = connect({ budget });
  const send = (fields) =>
    fetch(`${provider.url}/v1/responses`, {
      method: 'POST',
      body: JSON.stringify({ model: 'gpt-5', tools: [{ type: 'function', name: 'read_file' }], ...fields }),
    });
  const input = long.messages
    .filter(({ content }) => content)
    .map(({ content }, i) => ({ role: i % 2 ? 'assistant' : 'user', content }));
  provider.script.push({ calls: [lookUp('m1')] }, { calls: [{ ...lookUp('m3'), id: 'ours' }, readsModule(901)] });
  const ids = [...new Set((await (await send({ input, stream: true })).text()).match(/resp_\d+/g))];
  expect(ids).toHaveLength(2);
  const result = { type: 'function_call_output', call_id: 'theirs', output: 'ok' };
  for (const previous_response_id of ids) {
    await send({ previous_response_id, input: [result] });
    expect(provider.seen.at(-1).body).toMatchObject({
      previous_response_id: ids[1],
      input: [{ call_id: 'call_ours' }, result],
    });
  }
});

test('the request for a summary extends an earlier one, with its tool and its look-ups', async () => {
  const summary =
    'The task is to find why invoices are rounded twice. Modules were read in order, and none was changed. '.repeat(2);
  const asksForSummary = ({ text }) => text.includes(closingInstruction(0).slice(0, 40));
  const move = (seen) =>
    asksForSummary(seen) ? { text: summary } : { calls: [readsModule(provider.seen.length + 1)] };
  provider.script = Array(99).fill(move);
  const { agent, route } = await start({ stream: true, thinking: NO_DROP_BLOCK }, { summarise: true, budget: 20_000 });
  provider.script.unshift({ calls: [lookUp('zzyzx')] });
  for (let step = 0; step < 30 && route.reports.at(-1).cuts.length < 2; step++) await agent(route);
  const question = provider.seen.findLast(asksForSummary);
  const end = question.body.messages.length - 2;
  const last = provider.seen.findLast((seen) => !asksForSummary(seen) && seen.body.messages.length === end);
  expect(question.text).toContain('zzyzx');
  expect(question.body.tools).toEqual(last.body.tools);
  expect(question.body.messages.slice(0, last.body.messages.length - 1)).toEqual(last.body.messages.slice(0, -1));
  expect(provider.refusals()).toEqual([]);
});

test.each(Object.entries({ ollama: agents.ollamaAgent, bedrock: agents.bedrockAgent, gemini: agents.geminiAgent }))(
  'a stream that fails after a look-up is reported: %s',
  async (_, newAgent) => {
    const [agent, route] = [newAgent({ stream: true }), connect({ budget })];
    await pastFirstCut(provider, agent, route);
    provider.script.push({ calls: [lookUp('m0')] }, { status: 529, message: 'Overloaded' });
    await expect(agent(route)).rejects.toThrow(/Overloaded/);
    expect(route.reports.at(-1).recalls).toBe(1);
  },
);

test("Gemini's bare error in the middle of a stream reaches the caller", async () => {
  const [agent, route] = [agents.geminiAgent({ stream: true }), connect({ budget })];
  await pastFirstCut(provider, agent, route);
  const error = JSON.stringify({ error: { code: 503, message: 'Overloaded', status: 'UNAVAILABLE' } }, null, 2);
  provider.answer = (response) => {
    const half = { candidates: [{ content: { role: 'model', parts: [{ text: 'Half' }] } }] };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify(half)}\r\n\r\n${error}\n`);
  };
  await expect(agent(route)).rejects.toThrow(/Overloaded/);
});

test("a gateway's error event reaches the caller under its name, though its data has no type", async () => {
  const route = connect({ budget });
  const event = 'event: error\ndata: {"error":{"message":"Overloaded"}}\n\n';
  provider.answer = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(event);
  const reply = await route.fetch(`${provider.url}/v1/chat/completions`, {
    method: 'POST',
    body: JSON.stringify(long),
  });
  expect(await reply.text()).toBe('event: error\ndata: {"type":"error","error":{"message":"Overloaded"}}\n\n');
});

test.each([
  [127, 128],
  [128, 128],
  [129, 130],
])('a request with %i tools goes out with %i, since many hosts take 128 at most', async (given, sent) => {
  const tools = Array.from({ length: given }, (_, i) => ({ type: 'function', function: { name: `t${i}` } }));
  await post(connect({ budget }), { ...long, tools });
  expect(provider.seen[0].body.tools).toHaveLength(sent);
});

test.each([
  ['eos', 2],
  ['eos_token', 2],
  ['function_call', 2],
  ['length', 1],
  ['content_filter', 1],
  [null, 1],
])('a look-up in a reply that ends for the reason %s takes %i requests', async (finish_reason, requests) => {
  const call = { id: 'ours', type: 'function', function: { name: TOOL, arguments: '{"query":"m2"}' } };
  const messages = [{ tool_calls: [call] }, { content: 'Done.' }];
  provider.answer = (response) =>
    response.end(JSON.stringify({ choices: [{ message: messages.shift(), finish_reason }] }));
  await post(connect({ budget }), long);
  expect(provider.seen).toHaveLength(requests);
});

test("the caller's idempotency key goes with one request only, and so is never used for two bodies", async () => {
  provider.script.push({ calls: [lookUp('m2')] }, { status: 400, message: 'prompt is too long' }, { text: 'Done.' });
  const init = { method: 'POST', body: JSON.stringify(long), headers: { 'idempotency-key': 'k' } };
  await connect({ budget }).fetch(`${provider.url}/v1/chat/completions`, init);
  expect(provider.seen.map(({ headers }) => headers['idempotency-key'])).toEqual(['k', undefined, undefined]);
});
