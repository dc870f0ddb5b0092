import { expect, it } from 'vitest';
import { jsonLines, read } from './read-text.ts';

const parts = [{ text: 'Hi' }];
/** For each agent, the rows of a log whose replies state these sizes of their requests. */
const LOGS = {
  'Claude Code': (sizes) =>
    sizes.flatMap((size) => [
      { type: 'user', message: { content: 'Hi' } },
      {
        type: 'assistant',
        message: {
          content: 'Hello',
          usage: { input_tokens: size - 30, cache_read_input_tokens: 20, cache_creation_input_tokens: 10 },
        },
      },
    ]),
  Codex: (sizes) =>
    sizes.flatMap((size) => [
      { type: 'response_item', payload: { type: 'message', role: 'user', content: 'Hi' } },
      { type: 'event_msg', payload: { type: 'token_count', info: null } },
      { type: 'event_msg', payload: { type: 'token_count', info: { last_token_usage: { input_tokens: size } } } },
    ]),
  pi: (sizes) => [
    { type: 'session' },
    ...sizes.map((size) => ({
      type: 'message',
      message: { role: 'assistant', content: 'Hello', usage: { input: size - 30, cacheRead: 20, cacheWrite: 10 } },
    })),
  ],
  opencode: (sizes) =>
    sizes.map((size) => ({
      info: { role: 'assistant' },
      parts: [
        { type: 'text', text: 'Hello' },
        { type: 'step-finish', tokens: { input: size - 30, cache: { read: 20, write: 10 } } },
      ],
    })),
  'Gemini CLI': (sizes) => [
    { sessionId: 's', projectHash: 'p' },
    ...sizes.map((size) => ({ id: `${size}`, type: 'gemini', content: parts, tokens: { input: size, cached: 20 } })),
  ],
  'Qwen Code': (sizes) =>
    sizes.map((size) => ({
      uuid: `${size}`,
      type: 'assistant',
      message: { parts },
      usageMetadata: { promptTokenCount: size },
    })),
};

it.each(Object.entries(LOGS))('takes the size of the first request from a log of %s', async (_agent, rowsFor) => {
  expect((await read(jsonLines(rowsFor([18_000, 25_000])))).firstBilledTokens).toBe(18_000);
});

it('gives no size where the log states none', async () => {
  expect((await read(jsonLines(LOGS.Codex([undefined])))).firstBilledTokens).toBeUndefined();
});
