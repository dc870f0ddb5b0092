import {
  createExecutionContext,
  env,
  runDurableObjectAlarm,
  runInDurableObject,
  waitOnExecutionContext,
} from 'cloudflare:test';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createApp } from '../../src/worker/index.ts';
import { boundState } from '../../src/worker/summaries.ts';
import { agentTurns, SUMMARY } from '../conversation/histories.ts';

const store = boundState(env);
const expiryOf = (key) => runInDurableObject(env.SUMMARIES.getByName(key), (_, { storage }) => storage.getAlarm());

test('the largest record is kept whole, until it expires or is deleted', async () => {
  const largest = '語'.repeat(700_000);
  expect([await store.get('a'), await expiryOf('a')]).toEqual([undefined, null]);
  await Promise.all([store.set('a', largest, 3_600_000), store.set('b', 'text', 3_600_000)]);
  expect([(await store.get('a')) === largest, await store.get('b')]).toEqual([true, 'text']);
  expect(Math.round(((await expiryOf('a')) - Date.now()) / 60_000)).toBe(60);
  await Promise.all([runDurableObjectAlarm(env.SUMMARIES.getByName('a')), store.delete('b')]);
  expect([await store.get('a'), await store.get('b')]).toEqual([undefined, undefined]);
});

const broken = { getByName: () => ({ fetch: () => Promise.reject(new Error('reset')) }) };
const one = (app) => () => app;

test.each([
  ['apps that share no memory find the summary', env.SUMMARIES, createApp],
  ['without the binding, one app remembers it', undefined, one(createApp({ log() {} }))],
  ['if the objects cannot be reached, one app remembers it', broken, one(createApp({ log() {} }))],
])('%s', async (_, SUMMARIES, appOf) => {
  const sent = [];
  vi.spyOn(console, 'warn').mockImplementation(() => {});
  vi.spyOn(globalThis, 'fetch').mockImplementation(async (_, { body }) => {
    sent.push(await new Response(body).text());
    return Response.json({
      choices: [{ index: 0, message: { role: 'assistant', content: SUMMARY }, finish_reason: 'stop' }],
    });
  });
  onTestFinished(() => vi.restoreAllMocks());
  const settings = { ...env, SUMMARIES, CONTEXTFOLD_OPENAI_URL: 'https://provider.test' };
  const messages = agentTurns('openai-chat', 1, 40);
  for (let length = 1, isCut = false; !isCut; length += 2) {
    const context = createExecutionContext();
    const body = JSON.stringify({ model: 'gpt-5', messages: messages.slice(0, length) });
    const init = { method: 'POST', body, headers: { 'x-contextfold-key': 'test-key-a' } };
    const path = '/openai/v1/chat/completions?budget=7000&summarise=true';
    const response = await appOf({ log() {} }).request(path, init, settings, context);
    expect([response.status, await response.text()]).toEqual([200, expect.stringContaining(SUMMARY)]);
    await waitOnExecutionContext(context);
    isCut = sent.at(-1).length < 0.8 * body.length;
  }
  expect(sent.at(-1)).toContain(SUMMARY);
  expect(sent.filter((text) => text.includes('Write a summary'))).toHaveLength(1);
});
