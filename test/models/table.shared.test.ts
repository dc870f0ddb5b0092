import { describe, expect, it } from 'vitest';
import { modelFor } from '../../src/models/model.ts';
import { dollarsFor, listModels, pricedModel } from '../../src/models/prices.ts';
import { readUsage } from '../../src/models/usage.ts';

describe('one model under many names', () => {
  it.each([
    ['claude-sonnet-4-5', 'claude-sonnet-4-5-20250929'],
    ['claude-sonnet-4-5', 'anthropic/claude-sonnet-4.5'],
    ['claude-sonnet-4-5', 'openrouter/anthropic/claude-4.5-sonnet:thinking'],
    ['claude-sonnet-4-5', 'us.anthropic.claude-sonnet-4-5-20250929-v1:0'],
    [
      'claude-sonnet-4-5',
      'arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-sonnet-4-5-20250929-v1:0',
    ],
    ['claude-sonnet-4-5', 'projects/p/locations/global/publishers/anthropic/models/claude-sonnet-4-5@20250929'],
    ['claude-sonnet-4-5', 'anthropic:claude-sonnet-4-5'],
    ['claude-sonnet-4-5', 'databricks-claude-sonnet-4-5'],
    ['claude-sonnet-3-5', 'claude-3-5-sonnet-v2@20241022'],
    ['claude-opus-4', 'claude-opus-4-20250514'],
    ['claude-opus-4', 'claude-opus-4-0'],
    ['claude-opus-5-5', 'team-1-claude-opus-5-5'],
    ['claude-opus-5-5', ' Claude-Opus-5.5 '],
    ['gpt-5-4', 'azure/gpt-5.4-2026-03-05'],
    ['gpt-4-1-mini', 'ft:gpt-4.1-mini-2025-04-14:acme::a1b2'],
    ['gpt-35-turbo', 'gpt-35-turbo'],
    ['gemini-2-5-pro', 'models/gemini-2.5-pro-preview-06-05'],
    ['gemini-2-5-flash', 'gemini-2.5-flash-preview-09-2025'],
    ['kimi-k2-5', 'moonshotai/Kimi-K2.5'],
  ])('%s is %s', (name, given) => expect(pricedModel(given)).toMatchObject({ name, prices: expect.any(Object) }));
});

it.each([
  ['claude-haiku-4-5', 200_000, 200_000, [0.1, 1.25, 2], false, false],
  ['claude-sonnet-4-5[1m]', 1_000_000, 1_000_000, [0.1, 1.25, 2], false, false],
  ['claude-opus-5', 1_000_000, 1_000_000, [0.1, 1.25, 2], false, true],
  ['claude-opus-5-6', 1_000_000, 1_000_000, [0.05, 1.25, 2], true, true],
  ['claude-fable-5-2', 1_000_000, 1_000_000, [0.025, 1.25, 2], true, true],
  ['gpt-4o', 128_000, 128_000, [0.5, 1, 1], false, false],
  ['gpt-5', 400_000, 272_000, [0.1, 1, 1], false, true],
  ['gpt-5.2-chat-latest', 128_000, 128_000, [0.1, 1, 1], false, true],
  ['gpt-6.3-astra', 1_050_000, 922_000, [0.05, 1.25, 2.5], false, true],
])('knows %s', (name, window, maxInput, [read, write, longWrite], bindsThinking, thinksByDefault) =>
  expect(modelFor(name)).toMatchObject({
    window,
    maxInput,
    cache: { read, write, longWrite },
    bindsThinking,
    thinksByDefault,
  }),
);

it('takes a new release to be like the last of its line, at no known price', () => {
  const { window, cache } = modelFor('claude-opus-5-6');
  expect(pricedModel('claude-opus-9-1')).toMatchObject({ window, cache, prices: undefined });
});

it.each([
  [undefined, 'anthropic', 200_000],
  ['claude-next', 'openai-chat', 200_000],
  ['my-deployment', 'openai-chat', 128_000],
  ['constructor', 'gemini', 128_000],
  ['', 'openai-chat', 128_000],
  ['a.'.repeat(100_000), 'openai-chat', 128_000],
  ['deepseek-r1:8b', 'ollama', 32_768],
])('guesses cautiously at an unknown model (%#)', (name, format, window) =>
  expect(modelFor(name, format)).toMatchObject({ window, isWindowKnown: false }),
);

it('counts an unknown name in a request of Claude’s own format as Claude', () =>
  expect(modelFor('my-deployment', 'anthropic').tokenScale).toBe(modelFor(undefined, 'anthropic').tokenScale));

it("lets the caller's entry override the table", () => {
  const info = { window: 50_000, tokenScale: 2, cacheRead: 0.3, inputPrice: 7 };
  expect(pricedModel('claude-opus-5', 'anthropic', info)).toMatchObject({
    window: 50_000,
    tokenScale: 2,
    cache: { read: 0.3, write: 1.25 },
    prices: { input: 7, output: 25 },
  });
});

it('lists only models with a window and sane prices', () => {
  const models = listModels();
  expect(models.length).toBeGreaterThan(100);
  const isSane = ({ isWindowKnown, prices, cache }) => isWindowKnown && prices?.input > 0 && cache.read <= 1;
  expect(models.filter((model) => !isSane(model))).toEqual([]);
});

describe('usage', () => {
  const cached = { uncached: 100, cacheRead: 800, cacheWrite: 100, longCacheWrite: 0, output: 50 };
  const details = { cached_tokens: 800, cache_write_tokens: 100 };
  const claude = { cache_read_input_tokens: 800, cache_creation_input_tokens: 100 };
  const unwritten = { ...cached, uncached: 200, cacheWrite: 0 };

  it.each([
    ['Anthropic', { input_tokens: 100, ...claude, output_tokens: 50 }, cached],
    [
      "Anthropic's hour",
      { input_tokens: 100, ...claude, cache_creation: { ephemeral_1h_input_tokens: 70 }, output_tokens: 50 },
      { ...cached, cacheWrite: 30, longCacheWrite: 70 },
    ],
    ['Chat', { prompt_tokens: 1000, prompt_tokens_details: details, completion_tokens: 50 }, cached],
    ['a gateway to Claude', { prompt_tokens: 1000, ...claude, completion_tokens: 50 }, cached],
    ['Responses', { input_tokens: 1000, input_tokens_details: details, output_tokens: 50 }, cached],
    ['Converse', { inputTokens: 100, cacheReadInputTokens: 800, cacheWriteInputTokens: 100, outputTokens: 50 }, cached],
    [
      'Gemini',
      { promptTokenCount: 1000, cachedContentTokenCount: 800, candidatesTokenCount: 20, thoughtsTokenCount: 30 },
      unwritten,
    ],
    [
      "Converse's hour",
      {
        inputTokens: 100,
        cacheReadInputTokens: 800,
        cacheWriteInputTokens: 100,
        cacheDetails: [
          { ttl: '1h', inputTokens: 70 },
          { ttl: '5m', inputTokens: 30 },
        ],
        outputTokens: 50,
      },
      { ...cached, cacheWrite: 30, longCacheWrite: 70 },
    ],
    [
      "Anthropic's iterations, of which the totals hold only the messages",
      {
        input_tokens: 40,
        output_tokens: 20,
        iterations: [
          { type: 'compaction', input_tokens: 60, ...claude, output_tokens: 30 },
          { type: 'message', input_tokens: 40, output_tokens: 20 },
        ],
      },
      cached,
    ],
    ['nothing', null, undefined],
    ['nonsense', { input_tokens: '12' }, undefined],
  ])('is read from %s', (_, usage, expected) => expect(readUsage(usage)).toEqual(expected));

  it('is priced in dollars', () => {
    const usage = { uncached: 1e6, cacheRead: 1e6, cacheWrite: 1e6, longCacheWrite: 1e6, output: 1e6 };
    expect(dollarsFor(pricedModel('claude-opus-5-5'), usage)).toEqual({ input: 4 + 0.2 + 5 + 8, output: 20 });
    expect(dollarsFor(pricedModel('my-own'), usage)).toBeUndefined();
  });

  it("is priced for Codex's default model", () => {
    const usage = { uncached: 1e5, cacheRead: 1e5, output: 1e6 };
    expect(dollarsFor(pricedModel('gpt-6.3-astra'), usage)).toEqual({ input: 0.84, output: 40 });
  });

  it('pays the surcharge on the whole of a long request', () => {
    const costOf = (uncached) => dollarsFor(pricedModel('gpt-6-sol'), { uncached, output: 1e6 });
    expect([costOf(250_000), costOf(500_000)]).toEqual([
      { input: 0.5, output: 10 },
      { input: 2, output: 15 },
    ]);
  });
});
