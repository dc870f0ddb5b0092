import { describe, expect, it } from 'vitest';
import { compact, countRequest } from '../../src/index.ts';
import * as lite from '../../src/lite.ts';
import { budgetInTokens } from '../../src/models/budget.ts';
import { listModels } from '../../src/models/prices.ts';
import { replay } from '../../src/replay/replay.ts';
import { sampleConversation } from '../../web/playground/sample.ts';
import { prose, sample } from '../support/texts.ts';

const messages = [{ role: 'user', content: 'Hello.' }];
const budgetOf = (fields, options = {}) =>
  compact({ messages, ...fields }, { budget: 'auto', ...options }).report.budget;
const tools = (count) =>
  Array.from({ length: count }, (_, i) => ({ name: `tool_${i}`, description: sample(prose, 35), input_schema: {} }));

describe("'auto'", () => {
  it('leaves room for the reply in the window of every listed model', () => {
    for (const model of listModels())
      for (const fixedTokens of [0, model.window / 4, model.window])
        for (const maxReply of [0, 4096, 32_000, 100_000].filter((tokens) => tokens < model.window * 0.9)) {
          const budget = budgetInTokens('auto', model, { fixedTokens, maxReply });
          expect(budget > 0 && budget < model.maxInput && budget + maxReply < model.window, model.name).toBe(true);
        }
  });

  it('stays under a step in the price', () => expect(budgetOf({ model: 'claude-haiku-5-5' })).toBe(100_000));

  it.each(['claude-opus-5', 'claude-haiku-4-5', 'claude-haiku-5-5'])('leaves %s room beside many tools', (model) => {
    const request = { model, messages, tools: tools(150) };
    const fixed = countRequest(request).total;
    expect(fixed).toBeGreaterThan(80_000);
    expect(budgetOf(request) - fixed).toBeGreaterThan(30_000);
  });

  it.each(['claude-opus-5-5', 'claude-haiku-4-5'])('holds still over a conversation with %s', (model) => {
    const conversation = sampleConversation(1);
    const budgets = [1024, 8192, 32_000, 64_000].map((max_tokens, i) =>
      budgetOf({
        model,
        max_tokens,
        system: `It is ${new Date(i * 1e11).toString()}. ${'Mind the time. '.repeat(i * 5)}`,
        messages: conversation.messages.slice(0, 2 * i + 1),
        cache_control: { type: 'ephemeral', ttl: i % 2 ? '1h' : '5m' },
      }),
    );
    expect(new Set(budgets).size).toBe(1);
  });

  it.each([
    { max_tokens: 90_000, messages },
    { max_completion_tokens: 90_000, messages },
    { max_output_tokens: 90_000, input: 'Hello.' },
    { generationConfig: { maxOutputTokens: 90_000 }, contents: [{ parts: [{ text: 'Hello.' }] }] },
  ])('makes room for a long reply (%#)', (request) =>
    expect(compact(request, { budget: 'auto', model: 'gpt-4o' }).report.budget).toBeLessThan(128_000 - 90_000),
  );

  it("follows Ollama's window", () =>
    expect(budgetOf({ model: 'qwen3', options: { num_ctx: 8192 } }, { format: 'ollama' })).toBeLessThan(7000));

  it("stays inside Claude's window when it is counted in o200k tokens", () =>
    expect(budgetOf({ model: 'claude-haiku-4-5' }, { counter: 'o200k' })).toBeLessThan(136_000 / 1.4));

  it('is the same in contextfold/lite', () =>
    expect(lite.compact({ model: 'gpt-6-sol', messages }, { budget: 'auto' }).report.budget).toBe(
      budgetOf({ model: 'gpt-6-sol' }),
    ));

  it('compacts a small window as the number that it reports does', () => {
    const request = sampleConversation(4);
    const modelInfo = { window: 16_000 };
    const result = compact(request, { budget: 'auto', modelInfo });
    expect(result.report.cuts.length).toBeGreaterThan(0);
    expect(compact(request, { budget: result.report.budget, modelInfo })).toEqual(result);
  });

  it.each(['claude-opus-5', 'claude-opus-5-5', 'gpt-6-sol'])(
    'costs a typical agent on %s at most a tenth more wherever it stops, and less in the end',
    (model) => {
      const steps = Array.from({ length: 600 }, (_, i) => [
        { role: 'assistant', tool_calls: [{ id: `c${i}`, function: { name: 'read', arguments: `{"page":${i}}` } }] },
        { role: 'tool', tool_call_id: `c${i}`, content: sample(prose, 50).replaceAll('.', ` ${i}.`) },
      ]);
      const replayed = replay({ model, messages: [...messages, ...steps.flat()] }, { budget: 'auto' });
      const shares = replayed.steps.map((step) => step.billAfter / step.billBefore);
      expect(Math.max(...shares)).toBeLessThanOrEqual(1.1);
      expect(replayed.totals.cuts).toBeGreaterThan(0);
      expect(shares.at(-1)).toBeLessThan(0.95);
    },
  );
});

describe('a share', () => {
  it.each([
    ['60%', { model: 'claude-haiku-4-5' }, 120_000],
    ['12.5%', { model: 'claude-opus-5' }, 125_000],
    ['100%', { model: 'gpt-5' }, 272_000],
    ['100%', { model: 'gpt-4o', max_tokens: 16_000 }, 112_000],
  ])('of %s for %j is %d', (budget, fields, tokens) => expect(budgetOf(fields, { budget })).toBe(tokens));

  it.each(['0%', '101%', '60', '60 %', 'Auto', 0.6, 0])('is not %j', (budget) =>
    expect(() => budgetOf({}, { budget })).toThrow(expect.objectContaining({ code: 'invalid_option', path: 'budget' })),
  );
});

it('reports no budget where there is none', () => expect(compact(messages).report).not.toHaveProperty('budget'));
