import {
  createExecutionContext,
  env,
  runDurableObjectAlarm,
  runInDurableObject,
  waitOnExecutionContext,
} from 'cloudflare:test';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createApp } from '../../src/worker/index.ts';
import { boundSummaryStore } from '../../src/worker/summaries.ts';
import { agentTurns, SUMMARY } from '../conversation/histories.ts';

const store = boundSummaryStore(env);
const expiryOf = (key) => runInDurableObject(env.SUMMARIES.getByName(key), (_, { storage }) => storage.getAlarm());

test('of several writers one wins, and its entry is deleted a day after it was last read', async () => {
  expect([await store.get('cut'), await expiryOf('cut')]).toEqual([undefined, null]);
  const won = await Promise.all(['a', 'b', 'c'].map((value) => store.swap('cut', undefined, value)));
  expect(won.filter(Boolean)).toHaveLength(1);

  await runInDurableObject(env.SUMMARIES.getByName('cut'), (_, { storage }) => storage.setAlarm(Date.now() + 60_000));
  expect(await store.get('cut')).toBe('abc'[won.indexOf(true)]);
  expect(Math.round(((await expiryOf('cut')) - Date.now()) / 3_600_000)).toBe(24);
  await runDurableObjectAlarm(env.SUMMARIES.getByName('cut'));
  expect(await store.get('cut')).toBeUndefined();
});

const broken = { getByName: () => ({ fetch: () => Promise.reject(new Error('reset')) }) };

test.each([
  ['an app that shares no memory with the first finds its summary', env.SUMMARIES, 1, true],
  ['without the binding, each app writes its own', undefined, 2, true],
  ['if the objects cannot be reached, requests go without one', broken, 0, false],
])('%s', async (_, SUMMARIES, asked, hasSummary) => {
  const sent = [];
  vi.spyOn(globalThis, 'fetch').mockImplementation(async (_, { body }) => {
    sent.push(await new Response(body).text());
    return Response.json({
      choices: [{ index: 0, message: { role: 'assistant', content: SUMMARY }, finish_reason: 'stop' }],
    });
  });
  onTestFinished(() => vi.restoreAllMocks());
  const settings = { ...env, SUMMARIES, CONTEXTFOLD_OPENAI_URL: 'https://provider.test' };
  const body = JSON.stringify({ model: 'gpt-5', messages: agentTurns('openai-chat', 1, 30).slice(0, -1) });
  for (const app of [createApp(), createApp()]) {
    const context = createExecutionContext();
    const init = { method: 'POST', body, headers: { 'x-contextfold-key': 'test-key-a' } };
    const response = await app.request(
      '/openai/v1/chat/completions?budget=7000&summarise=true',
      init,
      settings,
      context,
    );
    expect([response.status, await response.text()]).toEqual([200, expect.stringContaining(SUMMARY)]);
    await waitOnExecutionContext(context);
    expect(sent.at(-1).includes(SUMMARY)).toBe(hasSummary);
  }
  expect(sent).toHaveLength(2 + asked);
});
