import { describe, expect, it } from 'vitest';
import { countRequest, countTokens } from '../../src/index.ts';
import * as lite from '../../src/lite.ts';
import { assistant, call, image, result, thinking, user } from '../support/conversation.ts';
import { render } from '../support/render.ts';
import { prose, sample } from '../support/texts.ts';

const turns = [
  user('Count the rows.'),
  assistant(thinking('A query will do.'), 'One moment.', call('a', 'sql', { q: 'count' })),
  user(result('a', '4471 rows')),
];
const request = render('anthropic', turns, { system: 'Be brief.', tools: ['sql'] });

describe('countRequest', () => {
  it('breaks visible text down exactly, with 4 tokens for each message and for the request', () => {
    const { breakdown, total, exact } = countRequest(request, { counter: 'o200k' });
    expect(breakdown).toEqual({
      system: countTokens('Be brief.'),
      tools: countTokens(`Be brief.\n${JSON.stringify(request.tools)}`) - countTokens('Be brief.'),
      user: countTokens('Count the rows.'),
      assistant: countTokens('One moment.'),
      thinking: countTokens('A query will do.'),
      arguments: countTokens('sql {"q":"count"}'),
      results: countTokens('4471 rows'),
      media: 0,
      other: 16,
    });
    expect([total, exact]).toEqual([Object.values(breakdown).reduce((sum, tokens) => sum + tokens), true]);
  });

  it('calls a count estimated if it is scaled, guessed, or leaves media out', () => {
    expect(countRequest(request).exact).toBe(false);
    expect(lite.countRequest(request, { counter: 'o200k' }).exact).toBe(false);
    expect(countRequest(render('anthropic', [user('See.', image())]), { counter: 'o200k' }).exact).toBe(false);
  });

  it.each([
    ['gpt-5.4', 1],
    ['claude-3-7-sonnet-latest', 1.4],
    ['anthropic/claude-sonnet-4.5', 1.4],
    ['claude-opus-4-7', 1.6],
    ['claude-next', 1.6],
    ['some-other-model', 1.15],
  ])('scales text for %s by %d', (model, scale) => {
    const text = sample(prose, 100);
    expect(countRequest({ model, messages: [{ role: 'user', content: text }] }).breakdown.user).toBe(
      Math.ceil(scale * countTokens(text)),
    );
  });

  it("uses the caller's counter, and refuses one that returns no number", () => {
    expect(countRequest(request, { counter: (text) => text.length }).breakdown.user).toBe('Count the rows.'.length);
    expect(() => countRequest(request, { counter: async () => 1 })).toThrow(
      expect.objectContaining({ path: 'counter' }),
    );
  });
});

it("counts what a client sends ahead of the provider's summary, and the model still reads", () => {
  const total = (input) => countRequest({ model: 'gpt-5', input }).total;
  const say = (role) => ({ type: 'message', role, content: `Words of the ${role}.` });
  const rest = [{ type: 'compaction', encrypted_content: 'abcd' }, say('user')];
  const sizeOf = (role) => total([say(role)]) - total([]);
  expect(total([say('developer'), say('user'), ...rest])).toBe(total(rest) + sizeOf('developer') + sizeOf('user'));
  expect(total([say('developer'), say('user'), say('assistant'), ...rest])).toBe(total(rest) + sizeOf('developer'));
});
