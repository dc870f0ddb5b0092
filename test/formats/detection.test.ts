import { describe, expect, it } from 'vitest';
import { compact, countRequest } from '../../src/index.ts';
import { FORMATS, user } from '../support/conversation.ts';
import { work } from '../support/generate.ts';
import { render } from '../support/render.ts';

const HI = { role: 'user', content: 'Hi.' };
const said = (block) => [HI, { role: 'assistant', content: [block] }];

describe('the format is detected', () => {
  it.each(FORMATS)('for a %s body and for its bare messages', (format) => {
    const turns = [user('Go.'), work(6)];
    const [whole, bare] = [false, true].map((isBare) =>
      compact(render(format, turns, { bare: isBare }), { budget: 2500 }),
    );
    expect([whole.report.format, bare.report.format]).toEqual([format, format]);
    expect([Array.isArray(whole.body), Array.isArray(bare.body)]).toEqual([false, true]);
    expect(bare.report.edits[0].path).toMatch(/^\[\d+\]/);
  });

  it.each([
    ['a system field', { system: 'Be brief.', messages: [HI] }, 'anthropic'],
    ["Claude's name", { model: 'claude-haiku-4-5', messages: [HI] }, 'anthropic'],
    [
      'a leading system message, even for Claude',
      { model: 'claude-haiku-4-5', messages: [{ role: 'system', content: 'x' }, HI] },
      'openai-chat',
    ],
    ['an image with a source', [{ role: 'user', content: [{ type: 'image', source: { type: 'url' } }] }], 'anthropic'],
    [
      'an image without one',
      [{ role: 'user', content: [{ type: 'image', image: 'https://example.com/a.png' }] }],
      'ai-sdk',
    ],
    [
      'provider options on plain text',
      said({ type: 'text', text: 'x', providerOptions: { openai: { itemId: 'msg_1' } } }),
      'ai-sdk',
    ],
    [
      'a tool message, though a reply has a thinking block',
      [...said({ type: 'thinking', thinking: [] }), { role: 'tool', tool_call_id: 'a', content: 'x' }],
      'openai-chat',
    ],
    ['an item without a role', [HI, { type: 'item_reference', id: 'msg_1' }], 'openai-responses'],
    ['an input string', { input: 'Hi.' }, 'openai-responses'],
    ['a prompt string', { prompt: 'Hi.' }, 'ai-sdk'],
    ['nothing but plain text', [HI], 'openai-chat'],
  ])('from %s', (_, request, format) => {
    expect(countRequest(request).format).toBe(format);
  });

  it('unless the caller names it', () => {
    expect(countRequest([HI], { format: 'anthropic' }).format).toBe('anthropic');
  });
});

it.each([
  ['claude-3-7-sonnet-latest', false],
  ['claude-opus-4-20250514', false],
  ['claude-sonnet-4-5-20250929', false],
  ['claude-opus-5', false],
  ['gpt-5', false],
  ['team-default', false],
  ['claude-fable-5-1', true],
  ['claude-opus-5-5', true],
  ['claude-opus-5-10', true],
  ['claude-opus-10', true],
  ['claude-mythos-preview', true],
  ['us.anthropic.claude-sonnet-5-6-v1:0', true],
  ['anthropic/claude-haiku-5.5', true],
])('takes %s to bind its thinking: %s', (model, binds) => {
  expect(compact({ model, messages: [HI] }).report.bindsThinking).toBe(binds);
});
