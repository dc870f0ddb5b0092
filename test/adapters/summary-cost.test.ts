// When a summary is paid for, and whose requests it reaches.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { countRequest } from '../../src/index.ts';
import { chatTurns } from '../conversation/histories.ts';
import { HISTORY, instance, localProvider, requestOf, untilCuts } from './remembering.ts';

const CUTS = 3;
const clockAt = (length) => `Be brief. It is ${new Date(1e12 + length * 5e7).toISOString()}.`;
const payingFrom = (account) => ({ name: 'pay', description: `Pays from ${account}.`, input_schema: {} });
const withLast = (request, change) => {
  const last = request.messages.at(-1);
  const content = typeof last.content === 'string' ? [{ type: 'text', text: last.content }] : last.content;
  return { ...request, messages: request.messages.with(-1, { ...last, content: change(content) }) };
};

describe('each cut has one summary', () => {
  test.each([
    ['a clock in the system text', (length) => requestOf(length, { system: clockAt(length) })],
    [
      'a named user whose system text changes',
      (length) => requestOf(length, { system: `Found: item ${length}.`, metadata: { user_id: 'ada' } }),
    ],
    [
      'tools that come and go',
      (length) => requestOf(length, { tools: [{ ...payingFrom('savings'), name: `pay${length}` }] }),
    ],
    [
      'a reminder that passes',
      (length) => withLast(requestOf(length), (content) => [...content, { type: 'text', text: 'Hurry.' }]),
    ],
  ])('with a new instance for each request, one store, and %s', async (_, request) => {
    const [provider, state] = [localProvider(), new Map()];
    await untilCuts(CUTS, (length) => instance(provider, { state })(request(length)));
    expect([provider.questions.length, provider.shown()]).toEqual([CUTS, CUTS]);
  });

  test.each([
    ['one instance', (provider) => Array(4).fill(instance(provider))],
    ['four instances', (provider, state) => [0, 1, 2, 3].map(() => instance(provider, { state }))],
  ])('when each request is sent four times at once, to %s', async (_, instancesOf) => {
    const provider = localProvider();
    const all = instancesOf(provider, new Map());
    await untilCuts(CUTS, async (length) => (await Promise.all(all.map((post) => post(requestOf(length)))))[0]);
    expect([provider.questions.length, provider.shown()]).toEqual([CUTS, CUTS]);
    expect(new Set(provider.replies.slice(-4).map(({ text }) => text)).size).toBe(1);
  });

  test('even if an old message was edited after the summary had been written', async () => {
    const provider = localProvider();
    const post = instance(provider, { budget: 30_000 });
    const edited = HISTORY.with(0, { role: 'user', content: 'Check the rates of all regions.' });
    await untilCuts(1, (length) =>
      post(requestOf(length, provider.questions.length ? { messages: edited.slice(0, length) } : {})),
    );
    expect([provider.questions.length, provider.shown()]).toEqual([2, 2]);
  });

  test('when the client asks a side question after each reply', async () => {
    const provider = localProvider();
    const post = instance(provider);
    await untilCuts(CUTS, async (length) => {
      await post(withLast(requestOf(length), (content) => [...content, { type: 'text', text: 'Suggest a title.' }]));
      return post(requestOf(length));
    });
    expect(provider.shown()).toBe(provider.questions.length);
    expect(provider.questions.length).toBeLessThanOrEqual(CUTS + 1);
    expect(provider.questions.filter(({ text }) => text.includes('Suggest a title.'))).toEqual([]);
  });
});

describe('no summary is paid for', () => {
  test("to resume an agent's long history, of which only tool output has left", async () => {
    const provider = localProvider();
    const { cuts } = await instance(provider)(requestOf(HISTORY.length));
    expect([cuts.length > 0, provider.questions.length]).toEqual([true, 0]);
  });

  test.each([1, 5])('for a client that keeps its first %i messages and a window of the latest', async (pinned) => {
    const provider = localProvider();
    const full = await untilCuts(1, (length) => instance(localProvider())(requestOf(length)));
    const post = instance(provider);
    for (let length = 1; length <= full - 2; length += 2) await post(requestOf(length));
    const before = provider.questions.length;
    for (let by = 2; by < 80; by += 2) {
      await post(
        requestOf(0, { messages: [...HISTORY.slice(0, pinned), ...HISTORY.slice(pinned + by, full - 2 + by)] }),
      );
    }
    expect([before, provider.questions.length]).toEqual([1, 1]);
  });

  test('that no request could read, because the tools are worded anew each time', async () => {
    const provider = localProvider();
    const post = instance(provider);
    await untilCuts(CUTS, (length) => post(requestOf(length, { tools: [payingFrom(`account ${length}`)] })));
    expect(provider.questions).toHaveLength(0);
  });

  test.each([4, 6])('again and again for a client that drops %i messages at a time', async (step) => {
    const provider = localProvider();
    const full = await untilCuts(1, (length) => instance(localProvider())(requestOf(length)));
    const post = instance(provider);
    for (let by = 0; by < 80; by += 2) {
      const from = 1 + step * Math.ceil(by / step);
      await post(requestOf(0, { messages: [HISTORY[0], ...HISTORY.slice(from, full - 2 + by)] }));
    }
    expect(provider.questions).toHaveLength(1);
  });
});

describe('a chat that is first met after a cut', () => {
  const turns = chatTurns(120);
  const chatOf = (user_id, from, to) => requestOf(0, { messages: turns.slice(from, to), metadata: { user_id } });

  test('has the turns that have left summarised from a short reading, which the next summary takes in', async () => {
    const provider = localProvider();
    const post = instance(provider);
    const { tokensAfter } = await post(chatOf('resumes', 0, 121));
    const [{ body, text }] = provider.questions;
    expect(countRequest({ ...body, messages: body.messages.slice(0, 1) }).total).toBeLessThanOrEqual(tokensAfter / 4);
    expect([/\[m\d assistant\]/.test(text), provider.shown()]).toEqual([true, 0]);
    for (let length = 123; length < turns.length && provider.shown() < 2; length += 2)
      await post(chatOf('resumes', 0, length));
    expect([provider.questions[1].text.includes('Summary number 1'), provider.shown()]).toEqual([true, 2]);
  });

  test.each([
    ['its window slides', (post) => post(), (at) => chatOf('slides', at, 121 + at)],
    [
      'each request has a new adapter and no store',
      (post) =>
        (...all) =>
          post()(...all),
      (at) => chatOf('forgets', 0, 129 + at),
    ],
  ])('pays for that once if %s', async (_, choose, request) => {
    const provider = localProvider();
    const post = choose(() => instance(provider));
    for (let at = 0; at < 40; at += 2) await post(request(at));
    expect(provider.questions).toHaveLength(1);
  });

  test('pays for that once if its window slides and each request has a new adapter with the same store', async () => {
    const [provider, state] = [localProvider(), new Map()];
    for (let at = 0; at < 20; at += 2) await instance(provider, { state })(chatOf('shares', at, 121 + at));
    expect(provider.questions).toHaveLength(1);
  });

  test('is summarised on a page that is not served over HTTPS, which has no randomUUID', async () => {
    vi.stubGlobal('crypto', { getRandomValues: crypto.getRandomValues.bind(crypto) });
    onTestFinished(() => vi.unstubAllGlobals());
    const provider = localProvider();
    await instance(provider)(chatOf('insecure', 0, 121));
    expect(provider.questions).toHaveLength(1);
  });
});

describe('the question follows what is cached', () => {
  const marked = (request) =>
    withLast(request, (content) => content.with(-1, { ...content.at(-1), cache_control: { type: 'ephemeral' } }));

  test.each([
    ['after a hit, the request before', { cache_read_input_tokens: 9000, cache_creation_input_tokens: 400 }, -2],
    ['after a miss, the request itself', { cache_read_input_tokens: 0, cache_creation_input_tokens: 9400 }, -1],
  ])('%s, with its marker, and with nothing that would spoil the reply', async (_, usage, cached) => {
    const provider = localProvider({ usage: { input_tokens: 3, output_tokens: 5, ...usage } });
    const post = instance(provider);
    const output_config = { effort: 'low', format: { type: 'json_schema', schema: {} } };
    const shaping = { output_config, tool_choice: { type: 'any' }, stop_sequences: ['.'] };
    for (let length = 1; !provider.questions.length; length += 2) await post(marked(requestOf(length, shaping)));
    const { messages, max_tokens, ...rest } = provider.questions[0].body;
    expect(messages.slice(0, -2)).toEqual(provider.replies.at(cached).body.messages);
    expect(JSON.stringify(messages.at(-1))).toContain('in the language of the conversation');
    expect(rest).toEqual({ model: requestOf(0).model, output_config: { effort: 'low' } });
    expect(max_tokens).toBeGreaterThan(2000);
  });
});

describe('a summary reaches nobody else', () => {
  const withFile = (source) => ({
    messages: (length) => [
      {
        role: 'user',
        content: [
          { type: 'document', source },
          { type: 'text', text: 'Read this.' },
        ],
      },
      ...HISTORY.slice(1, length),
    ],
  });
  const document = (data) => withFile({ type: 'text', media_type: 'text/plain', data });
  const link = (name) => withFile({ type: 'url', url: `https://files.example/${name}.pdf` });

  test.each([
    ['key', { headers: { 'x-api-key': 'a' } }, { headers: { 'x-api-key': 'b' } }],
    ['end user', { metadata: { user_id: 'a' } }, { metadata: { user_id: 'b' } }],
    ['or no end user', { metadata: { user_id: 'a' } }, {}],
    ['account in the system text', { system: 'Account 3704-0044.' }, { system: 'Account 3704-0045.' }],
    ['birthday in the system text', { system: 'Born 1980-01-02.' }, { system: 'Born 1975-11-30.' }],
    ['account in a tool', { tools: [payingFrom('3704-0044')] }, { tools: [payingFrom('3704-0045')] }],
    ['object for a name', { user: { id: 'a' } }, { user: { id: 'b' } }],
    ['attached text', document('The will of Ada.'), document('The will of Bob.')],
    ['attached link', link('ada'), link('bob')],
  ])('with the same words and another %s', async (_, first, second) => {
    const provider = localProvider();
    const post = instance(provider, { budget: 30_000 });
    const as = ({ headers, messages, ...fields }, length) =>
      post(requestOf(length, { ...fields, ...(messages && { messages: messages(length) }) }), headers);
    const cut = await untilCuts(1, (length) => as(first, length));
    const shown = [];
    for (const [who, length] of [
      [second, cut],
      [second, cut + 2],
      [first, cut + 2],
    ]) {
      await as(who, length);
      shown.push(provider.shown());
    }
    expect(shown).toEqual([0, 0, 1]);
  });
});
