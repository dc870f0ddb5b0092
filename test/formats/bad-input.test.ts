import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ContextfoldError, compact } from '../../src/index.ts';
import { FORMATS } from '../support/conversation.ts';
import { generate } from '../support/generate.ts';

function errorOf(request, options) {
  try {
    compact(request, options);
  } catch (error) {
    return error;
  }
}

const saying = (role, ...content) => ({ messages: [{ role, content }] });
const cyclic = {};
cyclic.self = cyclic;

it.each([
  ['', null],
  ['', '{"messages":[]}'],
  ['messages', {}],
  ['messages', { messages: 'SECRET' }],
  ['messages[0]', { messages: ['SECRET'] }],
  ['[1]', [{ role: 'user', content: 'SECRET' }, null]],
  ['messages[0].role', { messages: [{ role: 'SECRET', content: 'x' }] }],
  ['messages[0].content', { messages: [{ role: 'user', content: 7 }] }],
  ['messages[0].content[0].text', saying('user', { type: 'text' })],
  ['messages[0].content[0].id', saying('assistant', { type: 'tool_use', name: 'SECRET' })],
  ['messages[0].content[0]', saying('assistant', { type: 'tool_use', id: 'a', name: 'b', input: cyclic })],
  ['messages[0].content[0].tool_use_id', saying('user', { type: 'tool_result', content: 'SECRET' })],
  ['messages[0].content[0].content[0]', saying('user', { type: 'tool_result', tool_use_id: 'a', content: [null] })],
  ['messages[0].tool_call_id', { messages: [{ role: 'tool', content: 'SECRET' }] }],
  ['messages[0].tool_calls[0].function', { messages: [{ role: 'assistant', tool_calls: [{ id: 'a' }] }] }],
  ['input', { input: 7 }],
  ['input[0].call_id', { input: [{ type: 'function_call_output', call_id: 7, output: 'SECRET' }] }],
  ['contents[0].parts', { contents: [{ role: 'user' }] }],
  ['contents[0].role', { contents: [{ role: 'assistant', parts: [] }] }],
  ['contents[0].parts[0].functionCall.name', { contents: [{ role: 'model', parts: [{ functionCall: {} }] }] }],
  ['messages[0].content[0].output', saying('tool', { type: 'tool-result', toolCallId: 'a', result: 'SECRET' })],
])('refuses a wrong shape at "%s", without quoting the conversation', (path, request) => {
  const error = errorOf(request);
  expect(error).toBeInstanceOf(ContextfoldError);
  expect(error).toMatchObject({ code: 'invalid_request', path });
  expect(error.message).not.toContain('SECRET');
});

it.each([
  ['budget', { budget: 0 }],
  ['budget', { budget: '8000' }],
  ['budget', { budget: Number.NaN }],
  ['format', { format: 'cohere' }],
  ['disable.0', { disable: ['everything'] }],
  ['pins.1', { pins: [0, -1] }],
  ['maxTokens', { maxTokens: 8000 }],
  ['counter', { counter: () => Number.NaN }],
  ['pin', { pin: async () => true }],
])('refuses a bad %s', (path, options) => {
  expect(errorOf([{ role: 'user', content: 'Hi.' }], options)).toMatchObject({ code: 'invalid_option', path });
});

it.each([
  ['blocks of unknown types alone', [{ role: 'user', content: [{ type: 'textBlock', value: 'Hi.' }] }]],
  ['items of unknown types alone', [{ type: 'utterance', said: 'Hi.' }]],
  ['blocks without a type', { messages: [{ role: 'user', content: [{ kind: 'words', value: 'Hi.' }] }] }],
  ['results in a field of their own', [{ role: 'assistant', content: 'Hi.', toolInvocations: [{ result: 1 }] }]],
  ['a history under another name', { message: 'Hi.', chat_history: [] }],
])('refuses a body in no known format: %s', (_, request) => {
  expect(errorOf(request)?.code).toBe('invalid_request');
});

it('refuses arguments that are nested too deeply to be sent', () => {
  let input = {};
  for (let i = 0; i < 100_000; i++) input = { input };
  expect(errorOf(saying('assistant', { type: 'tool_use', id: 'a', name: 'b', input })).code).toBe('too_deep');
});

it.each([[[]], [{ messages: [] }], [{ contents: [] }], [{ previous_response_id: 'resp_1' }]])(
  'returns a request without messages as it is: %j',
  (request) => expect(compact(request, { budget: 1 }).body).toBe(request),
);

function placesIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

it.each(FORMATS)('either compacts a damaged %s request or names the fault', (format) => {
  const junk = fc.constantFrom(null, undefined, 7, '', 'text', true, [], [null], [[]], {}, [{}], { toString: 1 });
  const damages = fc.array(fc.tuple(fc.noBias(fc.nat()), junk), { minLength: 1, maxLength: 3 });
  const property = fc.property(fc.nat(500), damages, fc.boolean(), (seed, changes, isNamed) => {
    const request = generate(format, seed, { steps: 3 });
    const places = placesIn(request);
    for (const [at, value] of changes) {
      const [parent, key] = places[at % places.length];
      parent[key] = structuredClone(value);
    }
    const error = errorOf(request, { budget: 300, format: isNamed ? format : undefined });
    if (error && error.code !== 'invalid_request') throw error;
  });
  fc.assert(property, { seed: 11, numRuns: 100 * Number(import.meta.env.VITE_PROPERTY_RUNS ?? 1) });
});
