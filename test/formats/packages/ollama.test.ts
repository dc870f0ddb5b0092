import { Ollama } from 'ollama';
import { expect, it } from 'vitest';
import { readTranscript } from '../../../src/formats/read.ts';
import { compact, countRequest } from '../../../src/index.ts';
import { png } from '../../support/conversation.ts';
import { violations } from '../../support/validate.ts';
import { answerWith, BUDGET, expectFewCuts, fileText, STEPS, useProvider } from './agent.ts';

const held = useProvider();

it('carries an agent through the ollama package, with calls that have no ids', async () => {
  const { provider } = held;
  answerWith(provider, (turn) => {
    const tool_calls = [{ function: { name: 'read_file', arguments: { path: `src/${turn}.ts` } } }];
    return { message: { role: 'assistant', content: '', thinking: `File ${turn} is next.`, tool_calls }, done: true };
  });
  const client = new Ollama({ host: provider.url });
  const messages = [
    { role: 'user', content: 'Read it all.', images: [new Uint8Array(Buffer.from(png(560, 560), 'base64'))] },
  ];
  for (let step = 0; step < STEPS; step++) {
    const { body, report } = compact({ model: 'qwen3', messages }, { budget: BUDGET });
    expect(report).toMatchObject({ format: 'ollama', fits: true, unanswered: [] });
    const { message } = await client.chat(body);
    expect(countRequest(provider.seen.at(-1).body).total).toBe(report.tokensAfter);
    const { name, arguments: input } = message.tool_calls[0].function;
    messages.push(message, { role: 'tool', tool_name: name, content: fileText(input.path) });
  }
  const bodies = provider.seen.map(({ body }) => body);
  expect(bodies.flatMap((body) => violations('ollama', body))).toEqual([]);
  expectFewCuts(bodies);
});

it.each([
  ['their order', [{}, {}, {}], [0, 1, 2]],
  ['the names of their tools', [{ tool_name: 'list' }, { tool_name: 'read' }, { tool_name: 'read' }], [2, 0, 1]],
  ['their ids', [{ tool_call_id: 'c1' }, { tool_call_id: 'c2' }, { tool_call_id: 'c0' }], [1, 2, 0]],
])('pairs results with calls by %s', (_, fields, expected) => {
  const tool_calls = ['read', 'read', 'list'].map((name, i) => ({
    ...(fields[0].tool_call_id && { id: `c${i}` }),
    function: { name, arguments: { path: `dir${i % 2}` } },
  }));
  const results = fields.map((each) => ({ role: 'tool', content: 'ok', ...each }));
  const { format, messages } = readTranscript([{ role: 'assistant', content: '', tool_calls }, ...results]);
  const ids = messages[0].parts.map(({ id }) => id);
  expect(format.name).toBe('ollama');
  expect(messages.slice(1).map(({ parts }) => ids.indexOf(parts[0].id))).toEqual(expected);
});
