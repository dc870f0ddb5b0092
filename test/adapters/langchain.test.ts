import { ChatAnthropic } from '@langchain/anthropic';
import { createAgent, modelCallLimitMiddleware, tool } from 'langchain';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { compactionMiddleware } from '../../src/adapters/langchain.ts';
import { answerWith, BUDGET, expectFewCuts, fileText, STEPS, useProvider } from '../formats/packages/agent.ts';
import { png } from '../support/conversation.ts';
import { asksForSummary, background, summaryNumber } from './summary-provider.ts';

const held = useProvider();
const readFile = tool(({ path }) => fileText(path), {
  name: 'read_file',
  description: 'Reads a file.',
  schema: z.object({ path: z.string() }),
});
const TASK = { messages: [{ role: 'user', content: 'Read it all.' }] };
const CONFIG = { recursionLimit: 200 };
const toolNames = ({ body }) => body.tools?.map(({ name }) => name);

function agentWith(options, { model = 'claude-opus-5-5', tools = [readFile], steps = STEPS } = {}) {
  const reports = [];
  const agent = createAgent({
    model: new ChatAnthropic({ model, apiKey: 'made-up', anthropicApiUrl: held.provider.url, maxRetries: 0 }),
    systemPrompt: 'Be brief.',
    tools,
    middleware: [
      modelCallLimitMiddleware({ runLimit: steps, exitBehavior: 'end' }),
      compactionMiddleware({ onReport: (report) => reports.push(report), ...options }),
    ],
  });
  return { agent, reports };
}

const claudeSays = (turn, ...content) => ({
  id: `msg_${turn}`,
  type: 'message',
  role: 'assistant',
  content,
  stop_reason: content[0].type === 'text' ? 'end_turn' : 'tool_use',
  usage: { input_tokens: 1, output_tokens: 1 },
});

it.each(['values', 'messages'])(
  'keeps an agent within the budget and its thinking valid, streaming %s',
  async (streamMode) => {
    const { provider } = held;
    provider.reset();
    const { agent, reports } = agentWith({ budget: BUDGET });
    const results = new Set();
    for await (const chunk of await agent.stream(TASK, { ...CONFIG, streamMode })) {
      for (const message of chunk.messages ?? [chunk[0]]) if (message.type === 'tool') results.add(message.content);
    }
    expect(provider.refusals()).toEqual([]);
    expect(provider.seen.at(-1).body.stream).toBe(streamMode === 'messages');
    expect(reports.map(({ fits, model, usage }) => [fits, model, usage.output])).toEqual(
      Array(STEPS).fill([true, 'claude-opus-5-5', 9]),
    );
    expectFewCuts(provider.seen.map(({ body }) => body));
    // The agent's own state is whole.
    expect([...results].map((text) => text.split('\n').length)).toEqual(Array(STEPS).fill(50));
  },
);

it('answers a look-up from the whole history', async () => {
  const { provider } = held;
  let hasAsked = false;
  answerWith(provider, (turn) => {
    const use = (name, input) => claudeSays(turn, { type: 'tool_use', id: `toolu_${turn}`, name, input });
    if (hasAsked) return claudeSays(turn, { type: 'text', text: 'Found it.' });
    // The model asks as soon as a marker tells it of the tool.
    hasAsked = JSON.stringify(provider.seen.at(-1).body.messages).includes('recall_context');
    return hasAsked ? use('recall_context', { query: 'm2' }) : use('read_file', { path: `src/${turn}.ts` });
  });
  const { messages } = await agentWith({ budget: BUDGET }).agent.invoke(TASK, CONFIG);
  expect(messages.at(-1).text).toBe('Found it.');
  expect(JSON.stringify(provider.seen.at(-2).body)).not.toContain(JSON.stringify(fileText('1')));
  expect(provider.seen.at(-1).body.messages.at(-1).content[0].content).toBe(fileText('1'));
});

it('answers a look-up of an image with the image', async () => {
  const { provider } = held;
  answerWith(provider, (turn) =>
    provider.seen.length > 1
      ? claudeSays(turn, { type: 'text', text: 'Seen.' })
      : claudeSays(turn, { type: 'tool_use', id: 'toolu_1', name: 'recall_context', input: { query: 'm0.1' } }),
  );
  const data = png(64, 64);
  const content = [
    { type: 'text', text: 'Look.' },
    { type: 'image', mimeType: 'image/png', data },
  ];
  await agentWith({ budget: BUDGET }).agent.invoke({ messages: [{ role: 'user', content }] }, CONFIG);
  const [result] = provider.seen.at(-1).body.messages.at(-1).content;
  expect(result.content).toMatchObject([{ type: 'text' }, { type: 'image', source: { type: 'base64', data } }]);
});

it.each([
  ['an agent', { budget: BUDGET }, [readFile], ['read_file', 'recall_context']],
  ['an agent with recall off', { budget: BUDGET, recall: false }, [readFile], ['read_file']],
  ['an agent that is only observed', { budget: BUDGET, observe: true }, [readFile], ['read_file']],
  ['a chat', { budget: BUDGET }, [], []],
])('offers the right tools to %s', async (_, options, tools, names) => {
  answerWith(held.provider, (turn) => claudeSays(turn, { type: 'text', text: 'Hello.' }));
  await agentWith(options, { tools }).agent.invoke(TASK);
  expect(toolNames(held.provider.seen[0]) ?? []).toEqual(names);
});

it("has the model summarise a cut, out of the caller's sight", async () => {
  const { provider } = held;
  const summary = 'The agent has read the first modules, and found nothing wrong in them. '.repeat(6).trim();
  provider.reset({
    answer(response, seen) {
      seen.body = JSON.parse(seen.text);
      const turn = provider.seen.length;
      const call = { type: 'tool_use', id: `toolu_${turn}`, name: 'read_file', input: { path: `src/${turn}.ts` } };
      const block = asksForSummary(seen) ? { type: 'text', text: summary } : call;
      const { stop_reason, ...message } = claudeSays(turn, block);
      const delta = block.text
        ? { type: 'text_delta', text: summary }
        : { type: 'input_json_delta', partial_json: JSON.stringify(call.input) };
      const events = [
        { type: 'message_start', message: { ...message, content: [] } },
        {
          type: 'content_block_start',
          index: 0,
          content_block: { ...block, ...(block.text ? { text: '' } : { input: {} }) },
        },
        { type: 'content_block_delta', index: 0, delta },
        { type: 'message_delta', delta: { stop_reason }, usage: message.usage },
        { type: 'message_stop' },
      ];
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
    },
  });
  const work = background();
  const slowRead = tool((input) => work.done().then(() => readFile.invoke(input)), readFile);
  const options = { budget: BUDGET, summarise: true, ...work.options };
  const { agent, reports } = agentWith(options, { steps: 14, tools: [slowRead] });
  let shown = '';
  for await (const [message] of await agent.stream(TASK, { ...CONFIG, streamMode: 'messages' })) shown += message.text;
  expect(reports.flatMap(({ summaryError }) => summaryError ?? [])).toEqual([]);
  expect(provider.seen.at(-1).text).toContain(summary);
  expect(shown).not.toContain(summary);
});

it("finishes a chat's summary after the run that began it has ended", async () => {
  const { provider } = held;
  const reply = (text) => ({ type: 'text', text });
  provider.reset({
    async answer(response, seen) {
      const isQuestion = asksForSummary(seen);
      if (isQuestion) await new Promise((resolve) => setTimeout(resolve, 100));
      const turn = provider.seen.length;
      const message = claudeSays(turn, reply(isQuestion ? summaryNumber(1) : fileText(`src/${turn}.ts`)));
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(message));
    },
  });
  const work = background();
  const { agent, reports } = agentWith({ budget: BUDGET, summarise: true, ...work.options }, { tools: [] });
  for (let messages = []; !reports.at(-1)?.cut; await work.done()) {
    ({ messages } = await agent.invoke({ messages: [...messages, { role: 'user', content: 'Go on.' }] }));
  }
  expect(work.summaries.map(({ error }) => error)).toEqual([undefined]);
  expect(provider.seen.at(-1).text).toContain(summaryNumber(1));
});

it('recovers from an overflow', async () => {
  const { provider } = held;
  provider.reset({ window: 6000 });
  const { agent, reports } = agentWith({ budget: 100_000 }, { steps: 14 });
  await agent.invoke(TASK, CONFIG);
  expect(reports).toHaveLength(14);
  expect(reports.some(({ recovered }) => recovered === 'overflow')).toBe(true);
});

it("passes on the provider's own error", async () => {
  held.provider.reset({ answer: (response) => response.writeHead(401).end('{"error":{"message":"bad key"}}') });
  await expect(agentWith({ budget: BUDGET }).agent.invoke(TASK)).rejects.toMatchObject({ status: 401 });
  expect(held.provider.seen).toHaveLength(1);
});
