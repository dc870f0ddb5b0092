// A server on this machine, with its state directory, in front of a provider that is a local function.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { rememberingIn } from '../../src/cli/server/state-files.ts';
import { createApp } from '../../src/worker/app.ts';
import { agentTurns } from '../conversation/histories.ts';
import { localProvider } from './remembering.ts';

const MINUTE = 60_000;
/** Long enough for a cut at a cold cache, and far from one at a warm cache, which has a summary written anyway. */
const history = agentTurns('anthropic', 1, 90).slice(0, -1);
const LONG = history.length - 6;
const env = {
  CONTEXTFOLD_ANTHROPIC_URL: 'http://127.0.0.1:1',
  CONTEXTFOLD_PROXY_OPTIONS: 'budget=auto&summarise=true',
};
const held = {};

beforeEach(() => {
  held.directory = mkdtempSync(join(tmpdir(), 'contextfold-idle-'));
  held.provider = localProvider();
  vi.stubGlobal('fetch', held.provider.fetch);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
  rmSync(held.directory, { recursive: true, force: true, maxRetries: 5 });
});

function startServer(options) {
  const app = createApp({ authenticate: () => 'me', log() {}, ...rememberingIn(held.directory), ...options });
  return async (length, { key = 'token', ttl = '1h', ...fields } = {}) => {
    const cache_control = { type: 'ephemeral', ttl };
    const request = {
      model: 'claude-opus-5-5',
      max_tokens: 50,
      cache_control,
      messages: history.slice(0, length),
      ...fields,
    };
    const init = { method: 'POST', body: JSON.stringify(request), headers: { 'x-api-key': key } };
    expect(await (await app.request('/anthropic/v1/messages', init, env)).text()).toContain('Done.');
  };
}

/** Lets time pass until a summary has been asked for and stored, and a little longer. The disk needs real time. */
async function wait(minutes, questions) {
  vi.advanceTimersByTime(minutes * MINUTE);
  for (let tries = 0; tries < 200 && held.provider.questions.length < questions; tries++) await delay(50);
  await delay(300);
  expect(held.provider.questions).toHaveLength(questions);
}

test.each([
  ['1h', 60],
  ['5m', 5],
])(
  'a long idle history is summarised once before its %s cache expires, and the cut after a restart takes that',
  async (ttl, minutes) => {
    const post = startServer({ endUser: 'me' });
    for (const length of [LONG - 2, LONG]) await post(length, { ttl, system: 'On branch main.' });
    await wait(0.8 * minutes, 0);
    await wait(0.15 * minutes, 1);
    await wait(24 * 60, 1);
    await startServer({ endUser: 'me' })(LONG + 2, { ttl, key: 'renewed', system: 'On branch fix.' });
    const [before, after] = held.provider.replies.slice(-2);
    expect([after.text.length < before.text.length / 2, held.provider.shown()]).toEqual([true, 1]);
  },
);

test('a conversation that goes on is not idle', async () => {
  const post = startServer();
  for (const length of [LONG - 2, LONG, LONG + 2, LONG + 4]) await post(length).then(() => wait(40, 0));
});

test('a short history is not worth it', async () => {
  const post = startServer();
  for (const length of [19, 21]) await post(length);
  await wait(59, 0);
});

test('a computer that has slept past the expiry asks for nothing', async () => {
  const post = startServer();
  for (const length of [LONG - 2, LONG]) await post(length);
  vi.setSystemTime(Date.now() + 600 * MINUTE);
  await wait(59, 0);
});
