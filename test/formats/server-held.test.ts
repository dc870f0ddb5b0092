import { describe, expect, it } from 'vitest';
import { compact, countRequest, reduce } from '../../src/index.ts';
import { assistant, compaction, exchange, user } from '../support/conversation.ts';
import { work } from '../support/generate.ts';
import { render } from '../support/render.ts';
import { log, sample } from '../support/texts.ts';
import { messagesOf, withMessages } from '../support/wire.ts';

describe.each([
  ['openai-responses', { previous_response_id: 'resp_1' }],
  ['openai-responses', { conversation: 'conv_1' }],
  ['openai-responses', { truncation: 'auto' }],
  ['openai-responses', { context_management: [{ type: 'compaction' }] }],
  ['anthropic', { thread: { id: 'thread_1' } }],
  ['anthropic', { context_management: { edits: [{ type: 'clear_tool_uses_20250919' }] } }],
  ['gemini', { cachedContent: 'cachedContents/1' }],
  ['ai-sdk', { providerOptions: { openai: { previousResponseId: 'resp_1' } } }],
])('where the server holds the history (%s, %j)', (format, signal) => {
  const held = (...turns) => ({ ...render(format, [user('Go.'), turns]), ...signal });

  it('shrinks only the new result', () => {
    const request = held(work(3), exchange('big', 'bash', {}, sample(log, 2000)));
    const { body, report } = compact(request, { budget: 8000 });
    expect(report.fits).toBe(true);
    expect(messagesOf(body).slice(0, -1)).toEqual(messagesOf(request).slice(0, -1));
  });

  it('removes nothing, and says why it cannot fit', () => {
    const request = held(work(30, { lines: 10 }));
    const { body, report } = compact(request, { budget: 3000 });
    expect(messagesOf(body)).toHaveLength(messagesOf(request).length);
    expect(report.floor.cause).toBe('server-held');
    expect(reduce(request).body).toBe(request);
  });
});

it('shrinks a result whose call only the server has', () => {
  const answer = { type: 'function_call_output', call_id: 'call_9', output: sample(log, 2000) };
  const { body, report } = compact({ previous_response_id: 'resp_1', input: [answer] }, { budget: 2000 });
  expect(report.fits).toBe(true);
  expect(body.input).toEqual([{ ...answer, output: expect.any(String) }]);
});

it.each(['anthropic', 'openai-responses', 'ai-sdk'])(
  "counts from the provider's summary in %s, and keeps it",
  (format) => {
    const since = [assistant(compaction('So far so good.'), 'Done.'), user('Go on.'), work(8, { from: 20 })];
    const request = render(format, [user('Go.'), work(10), since]);
    expect(countRequest(request).total).toBe(countRequest(render(format, since), { format }).total);
    const { body, report } = compact(request, { budget: 3000 });
    expect(report.fits).toBe(true);
    expect(messagesOf(body)).toContain(messagesOf(request)[21]);
  },
);

describe('a request that must match what was sent before gets the earlier edits and no others', () => {
  const options = { budget: 6000 };
  const turns = [user('Go.'), work(20)];

  it('when it asks Claude for a summary', () => {
    const sent = compact(render('anthropic', turns), options).body.messages;
    const request = render('anthropic', [turns, work(1, { from: 20, lines: 300 })]);
    const { messages } = compact({ ...request, compaction: { type: 'summarize' } }, options).body;
    expect(messages).toEqual([...sent, ...request.messages.slice(-2)]);
  });

  it('when it ends with a compaction trigger', () => {
    const request = render('openai-responses', turns);
    const trigger = { type: 'compaction_trigger' };
    const { input } = compact(withMessages(request, [...request.input, trigger]), options).body;
    const earlier = compact(withMessages(request, request.input.slice(0, -2)), options).body.input;
    expect(input).toEqual([...earlier, ...request.input.slice(-2), trigger]);
  });

  it('when it redeems a fallback credit', () => {
    const request = render('anthropic', turns);
    const { messages } = compact({ ...request, fallback_credit_token: 'token' }, options).body;
    expect(messages).toEqual(compact(request, options).body.messages);
  });
});
