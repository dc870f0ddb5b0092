import { expect, it } from 'vitest';
import { jsonLines, read } from './read-text.ts';

const START = Date.UTC(2026, 0, 1);
const at = (seconds) => new Date(START + seconds * 1000).toISOString();
const secondsOf = async (rows) => (await read(jsonLines(rows))).times?.map((time) => (time - START) / 1000);

const claude = (type, seconds, content, more = {}) => ({
  type,
  timestamp: at(seconds),
  message: { role: type, content, ...more },
});
const codex = (timestamp) => ({
  timestamp,
  type: 'response_item',
  payload: { type: 'message', role: 'user', content: 'Hi' },
});

it('dates a message of Claude Code by its last row, since the request waits for every result', async () => {
  const call = (id) => [{ type: 'tool_use', id, name: 'Read', input: {} }];
  const result = (id) => [{ type: 'tool_result', tool_use_id: id, content: id }];
  const rows = [
    claude('user', 0, 'Start'),
    claude('assistant', 2, call('a'), { id: 'm' }),
    claude('user', 3, result('a')),
    claude('assistant', 4, call('b'), { id: 'm' }),
    claude('user', 600, result('b')),
  ];
  expect(await secondsOf(rows)).toEqual([0, 4, 600]);
});

it("takes the cache's lifetime from the usage in a Claude Code log, and otherwise assumes the hour", async () => {
  const lifetimeOf = async (cache_creation) => {
    const rows = [claude('user', 0, 'Start'), claude('assistant', 1, 'Done', { usage: { cache_creation } })];
    return (await read(jsonLines(rows))).cacheLifetime;
  };
  expect(await lifetimeOf({ ephemeral_5m_input_tokens: 900, ephemeral_1h_input_tokens: 0 })).toBe('short');
  expect(await lifetimeOf({ ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: 900 })).toBe('long');
  expect(await lifetimeOf(undefined)).toBe('long');
});

it('dates the results of Gemini CLI by their calls', async () => {
  const toolCalls = [9, 7].map((seconds) => ({ id: `${seconds}`, name: 'ls', result: 'ok', timestamp: at(seconds) }));
  const messages = [
    { id: '1', type: 'user', content: 'List', timestamp: at(0) },
    { id: '2', type: 'gemini', content: '', toolCalls, timestamp: at(1) },
  ];
  expect(await secondsOf([{ sessionId: 's', projectHash: 'p', messages }])).toEqual([0, 1, 9]);
});

it('dates the messages of pi and Qwen Code', async () => {
  const pi = (role, seconds) => ({ type: 'message', timestamp: at(seconds), message: { role, content: role } });
  expect(await secondsOf([{ type: 'session' }, pi('user', 1), pi('user', 2), pi('assistant', 5)])).toEqual([2, 5]);
  const qwen = (type, seconds) => ({ uuid: type, type, timestamp: at(seconds), message: { parts: [{ text: type }] } });
  expect(await secondsOf([qwen('user', 1), qwen('assistant', 5)])).toEqual([1, 5]);
});

it('reads dates, seconds and milliseconds alike', async () => {
  expect(await secondsOf([at(1), START / 1000 + 2.5, START + 3000].map(codex))).toEqual([1, 2.5, 3]);
});

it('fills in times that are missing or go back, and gives none where the log has none', async () => {
  expect(await secondsOf([undefined, at(5), 'soon', at(2), at(8)].map(codex))).toEqual([5, 5, 5, 5, 8]);
  expect(await secondsOf([undefined, null].map(codex))).toBeUndefined();
});
