import { expect, it } from 'vitest';
import { jsonLines, read } from './read-text.ts';

const row = (type, payload) => ({ timestamp: '2026-01-01T00:00:00Z', type, payload });
const item = (payload) => row('response_item', payload);
const user = (text) => ({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] });
const reply = (text) => ({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] });
const call = { type: 'function_call', name: 'shell', arguments: '{}', call_id: 'c1' };
const output = { type: 'function_call_output', call_id: 'c1', output: 'ok' };
const meta = row('session_meta', { id: 's', base_instructions: { text: 'Be brief.' } });
const inputOf = async (rows) => (await read(jsonLines(rows))).request.input;

it('makes a Responses request, without events and private items', async () => {
  const { kind, request } = await read(
    jsonLines([
      meta,
      row('turn_context', { model: 'gpt-5-codex' }),
      item(user('Start')),
      row('event_msg', { type: 'user_message', message: 'Start' }),
      item({ type: 'ghost_snapshot', ghost_commit: {} }),
      item(call),
      item(output),
      row('event_msg', { type: 'token_count' }),
    ]),
  );
  expect(kind).toBe('Codex log');
  expect(request).toEqual({ model: 'gpt-5-codex', instructions: 'Be brief.', input: [user('Start'), call, output] });
});

it('drops rolled-back turns, and does not count its own notices as turns', async () => {
  const items = [user('One'), reply('1'), user('Two'), call, output, user('<turn_aborted>x</turn_aborted>')];
  const rows = [
    meta,
    ...items.map(item),
    row('event_msg', { type: 'thread_rolled_back', num_turns: 1 }),
    item(user('Three')),
  ];
  expect(await inputOf(rows)).toEqual([user('One'), reply('1'), user('Three')]);
});

it("restores the history behind Codex's own compaction, or starts from it if there is none", async () => {
  const compacted = row('compacted', { message: '', replacement_history: [user('Summary')] });
  expect(await inputOf([meta, item(user('One')), compacted, item(reply('1'))])).toEqual([user('One'), reply('1')]);
  expect(await inputOf([meta, compacted, item(reply('1'))])).toEqual([user('Summary'), reply('1')]);
});

it('reads the early form, with bare items', async () => {
  const header = { id: 's', timestamp: '2025-08-01T00:00:00Z', instructions: null };
  expect(await inputOf([header, { record_type: 'state' }, user('Start'), call, output])).toEqual([
    user('Start'),
    call,
    output,
  ]);
});

it('says so when a log holds no messages', async () => {
  await expect(read(jsonLines([meta]))).rejects.toThrow('this Codex log holds no messages');
});
