// Shapes that only one provider has, written as its own SDK writes them.
import { modelMessageSchema } from 'ai';
import { describe, expect, it } from 'vitest';
import { compact, countRequest, countTokens, reduce } from '../../src/index.ts';
import { times, user } from '../support/conversation.ts';
import { generate, work } from '../support/generate.ts';
import { render } from '../support/render.ts';
import { log, prose, sample } from '../support/texts.ts';
import { cacheMarkersOf, messagesOf } from '../support/wire.ts';

const LOG = sample(log, 400);
const PROSE = sample(prose, 200);
const opening = (format) => render(format, [user('Go.')], { bare: true });

/** What is left of `messages` once they are old, under a budget that holds little else. */
function onceOld(format, messages) {
  const request = [...opening(format), ...messages, ...render(format, work(10), { bare: true })];
  const { body, report } = compact(request, { format, budget: 2000, counter: 'o200k' });
  return body.filter((_, i) => report.sources[i] > 0 && report.sources[i] <= messages.length);
}

/** The last of `messages`, under a budget that it is too large for. */
function squeezed(format, messages) {
  const { body, report } = compact([...opening(format), ...messages], { format, budget: 1000, counter: 'o200k' });
  expect(report.fits).toBe(true);
  return body.at(-1);
}

describe('Anthropic', () => {
  const pair = (content, fields) => [
    { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'find', input: {}, ...fields }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content }] },
  ];
  const citations = { enabled: true };
  const paper = { type: 'document', source: { type: 'text', media_type: 'text/plain', data: PROSE } };
  const hit = { type: 'search_result', source: 'kb://1', title: 'One', content: [{ type: 'text', text: PROSE }] };

  it.each([
    [
      'a tool reference, which loads a tool',
      pair([
        { type: 'text', text: LOG },
        { type: 'tool_reference', tool_name: 'b' },
      ]),
    ],
    ['a document that later text may cite', pair([{ ...paper, citations }])],
    ['a search result that later text may cite', pair([{ ...hit, citations }])],
    [
      'an attachment that later text may cite',
      [
        { role: 'assistant', content: 'Send it.' },
        { role: 'user', content: [{ ...paper, citations }] },
        { role: 'assistant', content: 'Read.' },
        { role: 'user', content: 'Next.' },
      ],
    ],
  ])('keeps %s', (_, messages) => expect(onceOld('anthropic', messages)).toEqual(messages));

  it("keeps a call from the server's own code", () => {
    const messages = pair('ok', { caller: { type: 'code_execution_20260120', tool_id: 'srv' } });
    expect(onceOld('anthropic', messages)).toContain(messages[0]);
  });

  it('lets a document or search result leave when nothing can cite it', () => {
    for (const block of [paper, hit]) expect(JSON.stringify(onceOld('anthropic', pair([block])))).not.toContain(PROSE);
  });

  it('counts the text of documents and search results', () => {
    for (const block of [paper, hit]) {
      expect(countRequest(pair([block]), { counter: 'o200k' }).total).toBeGreaterThan(countTokens(PROSE));
    }
  });

  it('drops the citations of text that it shortens', () => {
    const reply = {
      role: 'assistant',
      content: [{ type: 'text', text: PROSE, citations: [{ type: 'web_search_result_location' }] }],
    };
    const [{ content }] = onceOld('anthropic', [reply, { role: 'user', content: 'Next.' }]);
    expect(content).toEqual([{ type: 'text', text: expect.stringContaining(PROSE.slice(0, 30)) }]);
  });

  it('keeps a cache marker from inside a result that it shortens', () => {
    const cache_control = { type: 'ephemeral', ttl: '1h' };
    const messages = pair([
      { type: 'text', text: LOG },
      { type: 'text', text: 'end', cache_control },
    ]);
    expect(cacheMarkersOf(squeezed('anthropic', messages))).toEqual([cache_control]);
  });
});

describe('Chat Completions', () => {
  it.each([
    [
      'a custom tool',
      { tool_calls: [{ id: 'a', type: 'custom', custom: { name: 'sh', input: 'ls' } }] },
      { role: 'tool', tool_call_id: 'a' },
    ],
    [
      'a deprecated function call',
      { function_call: { name: 'sh', arguments: '{}' } },
      { role: 'function', name: 'sh' },
    ],
  ])('pairs and shortens the result of %s', (_, calling, answering) => {
    const messages = [
      { role: 'assistant', content: null, ...calling },
      { ...answering, content: LOG },
    ];
    expect(squeezed('openai-chat', messages)).toEqual({ ...answering, content: expect.any(String) });
    expect(compact(messages).report.unanswered).toEqual([]);
  });

  it('leaves reasoning_content in place, empty, for servers that demand it', () => {
    const [reply] = onceOld('openai-chat', [
      { role: 'assistant', content: PROSE, reasoning_content: PROSE },
      { role: 'user', content: 'Next.' },
    ]);
    expect(reply.reasoning_content).toBe('');
  });

  it("does not edit a message whose call has Gemini's signature", () => {
    const signed = {
      id: 'a',
      type: 'function',
      function: { name: 'sh', arguments: '{}' },
      extra_content: { google: { thought_signature: 'x' } },
    };
    const messages = [
      { role: 'assistant', content: PROSE, tool_calls: [signed] },
      { role: 'tool', tool_call_id: 'a', content: LOG },
    ];
    const { body } = reduce([
      ...opening('openai-chat'),
      ...messages,
      ...render('openai-chat', work(6), { bare: true }),
    ]);
    expect(body).toContain(messages[0]);
    expect(body).not.toContain(messages[1]);
  });

  it('never makes a blank text block to carry a cache marker', () => {
    const marked = {
      role: 'tool',
      tool_call_id: 'work_1',
      content: [{ type: 'text', text: LOG, cache_control: { type: 'ephemeral' } }],
    };
    const request = render('openai-chat', [user('Go.'), work(12)], { bare: true });
    const input = request.with(2, { ...request[2], content: '' }).with(4, marked);
    const { body } = compact(input, { budget: 2000, pins: [2] });
    expect(body).toContain(input[2]);
  });
});

describe('Responses', () => {
  it("shortens a shell's output, and keeps how each command ended", () => {
    const outcomes = [
      { type: 'exit', exit_code: 0 },
      { type: 'exit', exit_code: 2 },
    ];
    const { output } = squeezed('openai-responses', [
      { type: 'shell_call', call_id: 'a', action: { commands: ['make', 'make test'] } },
      {
        type: 'shell_call_output',
        call_id: 'a',
        output: [
          { stdout: LOG, stderr: '', outcome: outcomes[0] },
          { stdout: '', stderr: 'Error: no rule', outcome: outcomes[1] },
        ],
      },
    ]);
    expect(output.map(({ outcome }) => outcome)).toEqual(outcomes);
    expect(output[0].stdout).toContain('Error: no rule');
  });

  it.each([
    ['local_shell_call', { id: 'a', output: JSON.stringify({ output: LOG }) }],
    ['custom_tool_call', { call_id: 'a', output: LOG }],
    ['apply_patch_call', { call_id: 'a', status: 'completed', output: LOG }],
  ])('pairs a %s with its output', (type, fields) => {
    const messages = [
      { type, call_id: 'a', name: 'run', action: {} },
      { type: `${type}_output`, ...fields },
    ];
    expect(compact(messages).report.unanswered).toEqual([]);
    const left = onceOld('openai-responses', messages);
    expect([0, 2]).toContain(left.length);
    expect(JSON.stringify(left).length).toBeLessThan(LOG.length / 4);
  });

  it.each([
    [
      'a stored item',
      [
        { type: 'item_reference', id: 'fc_1' },
        { type: 'function_call_output', call_id: 'a', output: 'ok' },
      ],
    ],
    [
      'an approval',
      [
        { type: 'mcp_approval_request', id: 'p' },
        { type: 'mcp_approval_response', approval_request_id: 'p', approve: true },
        { type: 'mcp_call', id: 'm', approval_request_id: 'p' },
      ],
    ],
    [
      'loaded tools',
      [
        { type: 'tool_search_call', call_id: 'a', arguments: {} },
        { type: 'tool_search_output', call_id: 'a', tools: [] },
      ],
    ],
  ])('keeps %s', (_, messages) => expect(onceOld('openai-responses', messages)).toEqual(messages));

  it('keeps the cache breakpoint of an output that leaves', () => {
    const prompt_cache_breakpoint = { mode: 'explicit' };
    const request = render('openai-responses', [user('Go.'), work(12)], { bare: true });
    const marked = { ...request[4], output: [{ type: 'input_text', text: LOG, prompt_cache_breakpoint }] };
    expect(cacheMarkersOf(compact(request.with(4, marked), { budget: 1500 }).body)).toEqual([prompt_cache_breakpoint]);
  });
});

describe('Gemini', () => {
  const pair = (callId, responseId, response = { output: LOG }) => [
    { role: 'model', parts: [{ functionCall: { id: callId, name: 'run', args: {} } }] },
    { role: 'user', parts: [{ functionResponse: { id: responseId, name: 'run', response } }] },
  ];

  it.each([
    ['a', undefined],
    [undefined, 'run-17'],
    [undefined, undefined],
  ])('pairs a call with id %s and a response with id %s', (callId, responseId) => {
    const { report } = compact([...opening('gemini'), ...times(40, () => pair(callId, responseId)).flat()], {
      budget: 1000,
    });
    expect(report).toMatchObject({ fits: true, unanswered: [] });
  });

  it('reads and writes snake case', () => {
    const { parts } = squeezed('gemini', [
      { role: 'model', parts: [{ function_call: { name: 'run' } }] },
      { role: 'user', parts: [{ function_response: { name: 'run', response: { log: LOG } } }] },
    ]);
    expect(parts).toEqual([{ function_response: { name: 'run', response: { log: expect.any(String) } } }]);
  });

  it('shortens data with a long number only if parsing cannot have rounded it', () => {
    const fits = (id) =>
      compact([...opening('gemini'), ...pair('a', 'a', { id, log: LOG })], { budget: 1000 }).report.fits;
    expect([fits(1_800_000_000_000_000), fits(2 ** 60)]).toEqual([true, false]);
  });

  it.each([
    ['Hi there.'],
    [['Hi there.']],
    [{ text: 'Hi there.' }],
    [[{ text: 'Hi there.' }]],
    [{ parts: [{ text: 'Hi there.' }] }],
  ])("takes the SDK's short form %j", (short) => {
    const { breakdown } = countRequest({ contents: short, config: { systemInstruction: short } }, { counter: 'o200k' });
    expect(breakdown).toMatchObject({ user: 3, system: 3 });
  });
});

describe('the AI SDK', () => {
  it("writes only messages that the SDK's own schema accepts", () => {
    const isAccepted = (message) => modelMessageSchema.safeParse(message).success;
    for (let seed = 0; seed < 20; seed++) {
      const request = generate('ai-sdk', seed, { having: ['media', 'cache', 'thinking'] });
      const { body, report } = compact(request, { format: 'ai-sdk', budget: 3000 });
      // The schema knows nothing of the unknown blocks that some generated messages have.
      const wasAccepted = (i) => report.sources[i] < 0 || isAccepted(messagesOf(request)[report.sources[i]]);
      expect(messagesOf(body).filter((message, i) => wasAccepted(i) && !isAccepted(message))).toEqual([]);
    }
  });

  it('drops the item id of text that it shortens, which would bring the stored text back', () => {
    const reply = {
      role: 'assistant',
      content: [{ type: 'text', text: PROSE, providerOptions: { openai: { itemId: 'msg_1', phase: 'final_answer' } } }],
    };
    const [{ content }] = onceOld('ai-sdk', [reply, { role: 'user', content: 'Next.' }]);
    expect(content[0].providerOptions).toEqual({ openai: { phase: 'final_answer' } });
  });

  it('counts an output of a type that it does not know', () => {
    const part = { type: 'tool-result', toolCallId: 'a', toolName: 'run', output: { type: 'hologram', value: LOG } };
    expect(countRequest([{ role: 'tool', content: [part] }]).breakdown.results).toBeGreaterThan(LOG.length / 5);
  });
});
