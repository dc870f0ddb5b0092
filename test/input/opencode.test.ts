import { expect, it } from 'vitest';
import { read } from './read-text.ts';

const START = Date.UTC(2026, 0, 1);
const text = (value, more = {}) => ({ type: 'text', text: value, ...more });
const step = { type: 'step-start' };
const message = (role, parts, info = {}) => ({ info: { role, time: { created: START }, ...info }, parts });
const tool = (callID, state) => ({
  type: 'tool',
  callID,
  tool: 'read',
  state: { input: { filePath: callID }, ...state },
});
const done = (callID, time = {}) => tool(callID, { status: 'completed', output: `text of ${callID}`, time });
const call = (id) => ({ type: 'tool_use', id, name: 'read', input: { filePath: id } });
const result = (id, said, more = {}) => ({ type: 'tool_result', tool_use_id: id, content: [text(said)], ...more });
const session = (messages, info = {}) => JSON.stringify({ info: { id: 's', ...info }, messages }, undefined, 2);

it('makes a request of each step, with its results after it', async () => {
  const thought = { type: 'reasoning', text: 'Hm.', metadata: { anthropic: { signature: 'c2ln' } } };
  const failed = tool('b', { status: 'error', error: 'No such file', time: { end: START + 9000 } });
  const parts = [step, thought, done('a', { end: START + 4000 }), failed, { type: 'step-finish' }, step, text('Done')];
  const { kind, title, request, times, notes } = await read(
    session([message('user', [text('Read both')]), message('assistant', parts, { modelID: 'kimi-k2' })], {
      title: 'Two',
    }),
  );
  expect([kind, title, notes]).toEqual(['opencode export', 'Two', []]);
  expect(request).toEqual({
    model: 'kimi-k2',
    messages: [
      { role: 'user', content: [text('Read both')] },
      { role: 'assistant', content: [{ type: 'thinking', thinking: 'Hm.', signature: 'c2ln' }, call('a'), call('b')] },
      { role: 'user', content: [result('a', 'text of a'), result('b', 'No such file', { is_error: true })] },
      { role: 'assistant', content: [text('Done')] },
    ],
  });
  expect(times).toEqual([START, START, START + 9000, START + 9000]);
});

it('keeps images, and leaves out the parts that no model read', async () => {
  const parts = [
    text('Look'),
    text('Shown to the user only', { ignored: true }),
    { type: 'file', mime: 'text/plain', url: 'file:///notes.txt' },
    { type: 'file', mime: 'image/png', url: 'data:image/png;base64,AAAA' },
  ];
  expect((await read(JSON.stringify([message('user', parts)]))).request.messages[0].content).toEqual([
    text('Look'),
    { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } },
  ]);
});

it("undoes opencode's own compaction, and leaves out what failed or was undone", async () => {
  const aborted = { error: { name: 'MessageAbortedError' } };
  const messages = [
    message('user', [text('Start')], { summary: { diffs: [] } }),
    message('assistant', [text('Overloaded')], { error: { name: 'APIError' } }),
    message('assistant', [done('a', { compacted: START }), tool('b', { status: 'running' })], aborted),
    message('user', [{ type: 'compaction', auto: true }]),
    message('assistant', [text('A summary')], { summary: true }),
    message('user', [text('Go on')]),
    message('user', [text('Taken back')], { id: 'undone' }),
  ];
  const { request, notes } = await read(session(messages, { revert: { messageID: 'undone' } }));
  expect(request.messages.map(({ content }) => content)).toEqual([
    [text('Start')],
    [call('a'), call('b')],
    [result('a', 'text of a'), result('b', 'The tool was interrupted.', { is_error: true }), text('Go on')],
  ]);
  expect(notes).toHaveLength(4);
});
