import { ChatAnthropic } from '@langchain/anthropic';
import {
  AIMessage,
  coerceMessageLikeToMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
} from '@langchain/core/messages';
import { tool } from '@langchain/core/tools';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { compact, countRequest } from '../../../src/index.ts';
import { times } from '../../support/conversation.ts';
import { prose, sample } from '../../support/texts.ts';
import { BUDGET, expectFewCuts, fileText, STEPS, useProvider } from './agent.ts';

const held = useProvider();

it.each([
  ['as Claude sent them', {}],
  ['streamed', { streaming: true }],
  ["as LangChain's standard blocks", { outputVersion: 'v1' }],
])('carries an agent through ChatAnthropic, with replies %s', async (_, settings) => {
  const { provider } = held;
  provider.reset();
  const model = new ChatAnthropic({
    model: 'claude-opus-5-5',
    apiKey: 'made-up',
    anthropicApiUrl: provider.url,
    maxRetries: 0,
    ...settings,
  });
  const messages = [new SystemMessage('Be brief.'), new HumanMessage('Read it all.')];
  for (let step = 0; step < STEPS; step++) {
    // The model's name, and with it that its thinking is bound, is learned from its replies.
    const { body, report } = compact(messages, { budget: BUDGET, everyRequest: true });
    expect(report).toMatchObject({ format: 'langchain', fits: true, unanswered: [] });
    const reply = await model.invoke(body);
    const [{ id, args }] = reply.tool_calls;
    messages.push(reply, new ToolMessage({ tool_call_id: id, content: fileText(args.path) }));
  }
  expect(provider.refusals()).toEqual([]);
  expect(provider.seen.some(({ thinkingKept }) => thinkingKept > 1)).toBe(true);
  expectFewCuts(provider.seen.map(({ body }) => body));
});

const history = () => [
  new HumanMessage('Read it all.'),
  ...times(16, (i) => [
    new AIMessage({
      content: sample(prose, 9, i),
      tool_calls: [{ id: `c${i}`, name: 'read', args: { path: `${i}.ts` } }],
    }),
    new ToolMessage({ id: `t${i}`, tool_call_id: `c${i}`, content: fileText(`${i}`), artifact: { i } }),
  ]).flat(),
];

it('returns instances of the same classes, and leaves those that it was given alone', () => {
  const messages = history();
  const before = JSON.stringify(messages);
  const { body, report } = compact(messages, { budget: 4000 });
  const edited = body.filter((message) => !messages.includes(message) && message.type === 'tool');
  expect(edited).not.toEqual([]);
  for (const message of edited) {
    const { id, artifact } = messages[report.sources[body.indexOf(message)]];
    expect(Object.getPrototypeOf(message)).toBe(ToolMessage.prototype);
    expect(message.toJSON().kwargs).toMatchObject({ id, artifact, content: message.text });
  }
  expect(JSON.stringify(messages)).toBe(before);
});

it.each([
  ['plain objects', ({ type, content, tool_calls, tool_call_id }) => ({ type, content, tool_calls, tool_call_id })],
  [
    'objects with a role',
    ({ type, content, tool_calls, tool_call_id }) => ({ role: type, content, tool_calls, tool_call_id }),
  ],
  ['serialised instances', (message) => JSON.parse(JSON.stringify(message))],
  ['stored messages', (message) => message.toDict()],
])('compacts %s as it does instances', (_, convert) => {
  const texts = (list) =>
    list.map((each) => coerceMessageLikeToMessage(each.data ? { ...each.data, type: each.type } : each).text);
  const { body, report } = compact(history().map(convert), { budget: 4000 });
  expect(report.format).toBe('langchain');
  expect(texts(body)).toEqual(texts(compact(history(), { budget: 4000 }).body));
});

it("drops OpenAI's stored items from a reply that it shortens, since LangChain would send those instead", () => {
  const turns = times(12, (i) => {
    const content = sample(prose, 60, i);
    const output = [{ type: 'message', id: `msg_${i}`, content: [{ type: 'output_text', text: content }] }];
    return [
      new HumanMessage(`Question ${i}?`),
      new AIMessage({ id: `msg_${i}`, content, response_metadata: { output } }),
    ];
  }).flat();
  const { body } = compact([...turns, new HumanMessage('And now?')], { budget: 4000 });
  const shortened = body.filter((message) => message.type === 'ai' && !turns.includes(message));
  expect(shortened).not.toEqual([]);
  for (const { id, response_metadata } of shortened) expect([id, response_metadata]).toEqual([undefined, {}]);
});

it("counts a tool instance's schema", () => {
  const described = sample(prose, 30);
  const search = tool(() => '', { name: 'search', schema: z.object({ query: z.string().describe(described) }) });
  const { tools } = countRequest({ messages: history(), tools: [search] }).breakdown;
  expect(tools).toBeGreaterThan(described.length / 6);
});
