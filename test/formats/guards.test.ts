import { describe, expect, it } from 'vitest';
import { readTranscript } from '../../src/formats/read.ts';
import { compact, countRequest } from '../../src/index.ts';
import { assistant, exchange, FORMATS, times, user } from '../support/conversation.ts';
import { render } from '../support/render.ts';
import { violations } from '../support/validate.ts';
import { deepFreeze, messagesOf } from '../support/wire.ts';

const last = (request, format) => readTranscript(request, format).messages.at(-1);
const ask = { role: 'user', content: 'Go.' };
const log = (i) => times(40, (line) => `step ${i} wrote row ${line * 7919 + i} of table_${line}`).join('\n');
const steps = (count, from = 0) => times(count, (i) => exchange(`c${from + i}`, 'run', { i }, log(from + i)));

describe('system messages', () => {
  it.each([
    [{ output_config: { effort: 'low' } }, { settings: 'output_config.effort', expires: false }],
    [{ content: [], output_config: { effort: 'low' } }, { settings: 'output_config.effort' }],
    [
      { content: 'Soon.', clear_at: 'next_user_message' },
      { settings: undefined, expires: true },
    ],
    [{ content: 'Always.', clear_at: 'never' }, { expires: false }],
    [{ content: '', providerOptions: { anthropic: { effort: 'low' } } }, { settings: 'effort' }],
    [{ content: 'Soon.', providerOptions: { anthropic: { clearAt: 'next_user_message' } } }, { expires: true }],
  ])('reads %j', (fields, expected) => {
    const message = last([ask, { role: 'system', ...fields }]);
    expect(message).toMatchObject(expected);
    expect(message.parts.map(({ kind }) => kind)).toEqual(['system']);
  });

  it.each([
    [{ type: 'current_time_reminder', id: 'a', current_time: '2026-01-01T00:00:00Z' }, undefined, false],
    [
      { type: 'configuration_update', text: { verbosity: 'low' }, reasoning: { effort: 'low' } },
      'reasoning.effort,text.verbosity',
      false,
    ],
    [{ type: 'configuration_update', tools: { add: [] } }, 'tools.add', true],
    [{ type: 'additional_tools', tools: [] }, undefined, true],
  ])('anchors %j only if its effect lasts', (item, settings, anchors) => {
    const message = last({ input: [ask, item] });
    expect([message.role, message.settings, message.parts[0].anchors]).toEqual(['system', settings, anchors]);
  });
});

it('reads a failed status as a failure, and an output that answers no call', () => {
  const failed = { type: 'tool_result', tool_use_id: 'a', content: 'no', status: 'failed' };
  expect(last([{ role: 'user', content: [failed] }]).parts[0].failed).toBe(true);
  const output = { type: 'function_call_output', name: 'watch', output: 'Build done.' };
  expect(last({ input: [output] }).parts).toMatchObject([{ kind: 'result', text: 'Build done.' }]);
});

it("reads another agent's message as relayed text that can be rewritten", () => {
  const content = [{ type: 'input_text', text: 'Long.' }];
  const { format, messages } = readTranscript({ input: [{ type: 'agent_message', author: '/a', content }] });
  expect(messages).toMatchObject([{ role: 'user', parts: [{ kind: 'user', relayed: true }] }]);
  expect(format.rewrite(messages[0], [{ part: messages[0].parts[0], text: 'Short.' }])).toEqual({
    type: 'agent_message',
    author: '/a',
    content: [{ type: 'input_text', text: 'Short.' }],
  });
});

it.each([
  ['clear_thinking_20251015', false],
  ['clear_tool_uses_20250919', true],
])('treats %s alike through the AI SDK', (type, serverHeld) => {
  const providerOptions = { anthropic: { contextManagement: { edits: [{ type }] } } };
  expect(readTranscript({ prompt: [ask], providerOptions }).serverHeld).toBe(serverHeld);
});

describe('deferred tools', () => {
  const description = 'Posts an entry to the ledger. '.repeat(40);
  const CASES = {
    anthropic: [
      (name) => ({ name, description, defer_loading: true }),
      (result) => Object.assign(result, { content: [{ type: 'tool_reference', tool_name: 'erp_3' }] }),
    ],
    'ai-sdk': [
      (name) => ({ type: 'function', name, description, providerOptions: { anthropic: { deferLoading: true } } }),
      (result) => {
        const anthropic = { type: 'tool-reference', toolName: 'erp_3' };
        result.output = { type: 'content', value: [{ type: 'custom', providerOptions: { anthropic } }] };
      },
    ],
  };

  it.each(Object.keys(CASES))('%s: cost nothing until a result loads one, and that result stays', (format) => {
    const [define, load] = CASES[format];
    const plain = render(format, [user('Go.'), steps(30)], { tools: ['run'] });
    const total = (request) => countRequest(request).total;
    const withDeferred = (request) => ({
      ...request,
      tools: [...plain.tools, ...times(50, (i) => define(`erp_${i}`))],
    });
    expect(total(withDeferred(plain))).toBe(total(plain));

    const loading = messagesOf(plain)[4];
    load(loading.content[0]);
    const charged = total(withDeferred(plain)) - total(plain);
    expect(charged).toBeGreaterThan(description.length / 4);
    expect(charged).toBeLessThan(description.length / 2);
    expect(countRequest(withDeferred(plain)).breakdown.tools).toBe(countRequest(plain).breakdown.tools);
    expect(messagesOf(compact(withDeferred(plain), { budget: 3000 }).body)).toContain(loading);
  });

  it('shows of an OpenAI namespace only what is not deferred', () => {
    const inner = { type: 'function', name: 'post', parameters: {}, defer_loading: true };
    const tools = [{ type: 'namespace', name: 'erp', tools: [inner] }, inner];
    expect(readTranscript({ input: 'Go.', tools }).tools).toEqual([
      { type: 'namespace', name: 'erp', tools: [] },
      { type: 'function', name: 'post', defer_loading: true },
    ]);
  });
});

describe.each(FORMATS)('%s', (name) => {
  it("gives the tools' descriptions", () => {
    const { toolDescriptions } = readTranscript(render(name, [user('Go.')], { tools: ['run'] }), name);
    expect([...toolDescriptions()]).toEqual([['run', 'Runs run in the workspace.']]);
  });

  it.each([
    ['a request', [user('Go.'), assistant('Where?'), user('Home.')], 'Home.'],
    ['a result', [user('Go.'), exchange('a', 'run', {}, 'Done.')], 'Done.'],
  ])('appends text to %s and stays valid', (_, turns, said) => {
    const request = deepFreeze(render(name, turns));
    const { format, messages, withMessages } = readTranscript(request, name);
    const raws = messages.map(({ raw }) => raw);
    const body = withMessages(raws.with(-1, format.appendText(raws.at(-1), 'A note.')));
    expect(violations(name, body)).toEqual([]);
    expect(
      last(body, name)
        .parts.map(({ text }) => text)
        .join('\n\n'),
    ).toBe(`${said}\n\nA note.`);
  });
});

it.each([
  ['anthropic', { cache_control: { type: 'ephemeral' } }],
  ['ai-sdk', { providerOptions: { anthropic: { cacheControl: { type: 'ephemeral' } } } }],
])("%s: keeps the cache marker of a user's text that is removed", (name, marker) => {
  const kept = { type: 'text', text: 'Go.' };
  const request = [{ role: 'user', content: [kept, { type: 'text', text: 'Reminder.', ...marker }] }];
  const { format, messages } = readTranscript(request, name);
  expect(format.rewrite(messages[0], [{ part: messages[0].parts[1] }]).content).toEqual([{ ...kept, ...marker }]);
});
