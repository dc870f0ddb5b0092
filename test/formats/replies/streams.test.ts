// The ways in which real streams differ from the tidy ones of the loopback providers.
import { expect, test } from 'vitest';
import { awsEventStream } from '../../../src/formats/replies/aws-event-stream.ts';
import { jsonLines, serverSentEvents } from '../../../src/formats/replies/framing.ts';
import { REPLY_FORMATS } from '../../../src/formats/replies/replies.ts';

const chat = REPLY_FORMATS['openai-chat'];
const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
const call = (id, name, more) => ({ id, type: 'function', function: { name, arguments: '{}' }, ...more });

function turnOf(replies, events, body = {}) {
  const assembler = replies.assembler();
  for (const event of events) assembler.add(event);
  return replies.turnOf(assembler.reply(), body);
}

function shown(replies, events) {
  const joiner = replies.joiner('ours');
  return events.flatMap((event) => joiner.relay(event));
}

test.each([
  ['server-sent events', serverSentEvents, [{ type: 'a', text: 'é😀\n' }, ': ping\n\n', 'data: [DONE]\n\n']],
  ['JSON lines', jsonLines, [{ text: 'é😀\n' }, { done: true }]],
  [
    "Bedrock's frames",
    awsEventStream,
    [{ delta: { text: 'é😀' } }, { error: { type: 'throttlingException', message: 'Slow.' } }],
  ],
])('%s are read back, even a byte at a time', (_, framing, events) => {
  const decode = framing.decoder();
  const bytes = events.flatMap((event) => [...framing.encode(event)]);
  expect([...bytes.flatMap((byte) => decode(Uint8Array.of(byte))), ...decode()]).toEqual(events);
});

test('an edited event keeps its large integers', () => {
  const [event] = serverSentEvents.decoder()(Buffer.from('data: {"index":1,"args":{"id":9007199254740993}}\n\n'));
  expect(String(Buffer.from(serverSentEvents.encode({ ...event, index: 0 })))).toContain('9007199254740993');
});

test('calls that share an index are told apart, and the signature of a hidden one moves to the next', () => {
  const extra_content = { google: { thought_signature: 'sealed' } };
  const events = [
    chunk({ tool_calls: [call('a', 'ours', { extra_content })] }),
    chunk({ tool_calls: [call('b', 'theirs')] }, 'stop'),
  ];
  expect(turnOf(chat, events)[0].tool_calls).toEqual([call('a', 'ours', { extra_content }), call('b', 'theirs')]);
  const open = shown(chat, events).filter((event) => !chat.isClosing(event));
  expect(turnOf(chat, open)[0].tool_calls).toEqual([call('b', 'theirs', { extra_content })]);
});

test('a call is held back until it has a name', () => {
  const deltas = (index, name) => [
    { index, id: name },
    { index, function: { name, arguments: '{' } },
    { index, function: { arguments: '}' } },
  ];
  const events = shown(
    chat,
    [...deltas(0, 'ours'), ...deltas(1, 'theirs')].map((delta) => chunk({ tool_calls: [delta] })),
  );
  expect(JSON.stringify(events)).not.toMatch(/ours|"index":1/);
  expect(turnOf(chat, events)[0].tool_calls).toEqual([call('theirs', 'theirs')]);
});

test("a gateway's fragments of signed reasoning add up to whole blocks", () => {
  const piece = (fields) => ({ type: 'reasoning.text', index: 0, format: 'anthropic-claude-v1', ...fields });
  const sealed = { type: 'reasoning.encrypted', index: 1, data: 'opaque' };
  const fragments = [piece({ text: 'Let me ' }), piece({ text: 'see.' }), piece({ signature: 'sealed' }), sealed];
  const [message] = turnOf(
    chat,
    fragments.map((each) => chunk({ reasoning: each.text ?? null, reasoning_details: [each] })),
  );
  expect(message).toMatchObject({
    reasoning: 'Let me see.',
    reasoning_details: [piece({ text: 'Let me see.', signature: 'sealed' }), sealed],
  });
});

test('a response is read from its items if its last event has none, less reasoning that cannot be sent back', () => {
  const item = { type: 'function_call', call_id: 'c', name: 'ours', arguments: '{}' };
  const output = [
    { type: 'reasoning', id: 'rs', summary: [] },
    { ...item, id: 'fc' },
  ];
  const events = [
    ...output.map((item) => ({ type: 'response.output_item.done', item })),
    { type: 'response.completed', response: { output: [] } },
  ];
  expect(turnOf(REPLY_FORMATS['openai-responses'], events)).toEqual(output);
  expect(turnOf(REPLY_FORMATS['openai-responses'], events, { store: false })).toEqual([item]);
});

test('content that starts as blocks of thinking and goes on as text keeps both', () => {
  const thought = (text) => [{ type: 'thinking', thinking: [{ type: 'text', text }] }];
  const events = ['', thought('Let me '), thought('see.'), 'Found ', 'it.'].map((content) => chunk({ content }));
  expect(turnOf(chat, events)[0].content).toEqual([...thought('Let me see.'), { type: 'text', text: 'Found it.' }]);
});
