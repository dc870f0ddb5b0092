// What stored compaction promises just as the stateless fold does, in every format.
import { describe, expect, test } from 'vitest';
import { memoryStore, openConversation } from '../../src/conversation/index.ts';
import { compact, countRequest } from '../../src/index.ts';
import { assistant, FORMATS, times, user } from '../support/conversation.ts';
import { generate, work } from '../support/generate.ts';
import { render } from '../support/render.ts';
import { violations } from '../support/validate.ts';
import { messagesOf, read, requestsOf } from '../support/wire.ts';
import { essay, SUMMARY } from './histories.ts';

async function holding(request, options) {
  const chat = openConversation({ store: memoryStore(), summariser: () => SUMMARY, ...options });
  await chat.append(request);
  return chat;
}

/** How many messages with the user's text come straight after another message from the user's side. */
function doubled(format, body) {
  const messages = read(format, body).filter(({ role }) => role !== 'system');
  const speaks = ({ role, items }) => role !== 'model' && items.every(({ kind }) => kind !== 'result');
  return messages.filter((message, i) => i && speaks(message) && messages[i - 1].role !== 'model').length;
}

const talk = (count, from = 0) =>
  times(count, (i) => [user(`What about topic ${from + i}?`), assistant(essay(from + i, 8))]);

describe.each(FORMATS)('in %s', (format) => {
  test('each prepared view is valid, counted right, alternates if its history does, and fits if the fold can', async () => {
    let compacted = 0;
    for (let seed = 1; seed <= Number(process.env.RUNS ?? 4); seed++) {
      const whole = generate(format, seed, { steps: 18 });
      const budget = Math.ceil(countRequest(whole, { format }).total / (2 + (seed % 4)));
      const chat = openConversation({ store: memoryStore(), summariser: () => SUMMARY, budget, format });
      for (const [step, request] of requestsOf(whole).entries()) {
        const added = messagesOf(request).slice((await chat.status()).length);
        await chat.append(step ? added : request);
        const { body, tokens, fits, compactions } = await chat.prepare();
        const where = `seed ${seed}, step ${step}`;
        compacted += compactions.length;
        expect(tokens, where).toBe(countRequest(body, { format }).total);
        if (!violations(format, request).length) expect(violations(format, body), where).toEqual([]);
        if (!doubled(format, request)) expect(doubled(format, body), where).toBe(0);
        if (!fits) expect(compact(request, { budget, format }).report.fits, where).toBe(false);
      }
    }
    expect(compacted).toBeGreaterThan(0);
  });

  test.each([
    ['a chat', [talk(40), user('And now?')]],
    ['an agent', [user('Build it.'), work(20)]],
  ])('a summary leaves the roles of %s alternating', async (_, turns) => {
    const chat = await holding(render(format, turns), { budget: 4000, format });
    expect(await chat.compact()).toMatchObject({ compacted: true, summary: SUMMARY });
    const { body } = await chat.view();
    expect([doubled(format, body), violations(format, body)]).toEqual([0, []]);
  });
});

test('under a long system text, prepare fits down to the floor of the stateless fold', async () => {
  const request = render('openai-chat', [talk(30), user('And now?')], { system: essay(1, 200) });
  const { floor } = compact(request, { budget: 1 }).report;
  for (const spare of [0, 40, 150, 400]) {
    const [fresh, summarised] = [await holding(request), await holding(request)];
    await summarised.compact({ budget: floor.tokens + 2000 });
    for (const chat of [fresh, summarised])
      expect((await chat.prepare({ budget: floor.tokens + spare })).fits).toBe(true);
  }
});

test('a pin that answers with a promise is refused by both', async () => {
  const request = render('openai-chat', talk(30));
  const options = { budget: 1000, pin: async () => false };
  const refusal = { code: 'invalid_option', path: 'pin' };
  expect(() => compact(request, options)).toThrow(expect.objectContaining(refusal));
  for (const method of ['prepare', 'compact'])
    await expect((await holding(request, options))[method]()).rejects.toMatchObject(refusal);
});

test.each([
  ['a standing rule', 'Never use emoji.', (said) => [talk(3), user(said), assistant('Fine.'), talk(80, 3)]],
  ['an allergy', 'I am allergic to sesame.', (said) => [talk(3), user(said), assistant('Fine.'), talk(80, 3)]],
  [
    'a correction',
    'Stop. Leave the orders table.',
    (said) => [user('Tidy the schema.'), work(4), user(said), work(30, { from: 4 })],
  ],
  [
    'the task in progress',
    'Now port the parser to Rust, and keep its tests.',
    (said) => [talk(20), user(said), work(9), assistant('Shall I?'), user('Go on.'), work(30, { from: 9 })],
  ],
])('%s is kept by both', async (_, said, turnsWith) => {
  const request = render('openai-chat', turnsWith(said));
  const chat = await holding(request, { budget: 2500 });
  await chat.compact();
  for (const { body } of [compact(request, { budget: 2500 }), await chat.view()])
    expect(JSON.stringify(body)).toContain(said);
});

test("AI SDK thinking of Claude's, with no model named, leaves at a cut in both", async () => {
  const reasoning = { type: 'reasoning', text: 'Hm.', providerOptions: { anthropic: { signature: 'abc' } } };
  const thought = { role: 'assistant', content: [reasoning, { type: 'text', text: 'Done.' }] };
  const request = [
    ...render('ai-sdk', [talk(30), user('Well?')], { bare: true }),
    thought,
    { role: 'user', content: 'And?' },
  ];
  const { body } = await (await holding(request, { budget: 2000 })).prepare();
  for (const each of [body, compact(request, { budget: 2000 }).body]) {
    expect(JSON.stringify(each)).toMatch(/^(?!.*signature).*Done\./);
  }
});

test('an automatic budget comes from the stored model', async () => {
  const request = render('openai-chat', [talk(60), user('And now?')]);
  expect(await (await holding(request)).prepare({ budget: 'auto' })).toMatchObject({ compactions: [] });
  const { tokens } = await (await holding(request)).prepare({ budget: '50%', modelInfo: { window: 8000 } });
  expect(tokens).toBeLessThanOrEqual(4000);
});

test('a standing rule outlasts the folds that a long system text calls for', async () => {
  const turns = [talk(3), user('Never use emoji.'), assistant('Fine.')];
  const request = render('openai-chat', turns, { system: essay(1, 200) });
  const chat = await holding(request, { budget: countRequest(request).total + 100 });
  for (let topic = 3; topic < 30; topic++) {
    const [question, answer] = render('openai-chat', talk(1, topic), { bare: true });
    await chat.append([question]);
    const { fits, body } = await chat.prepare();
    expect([fits, JSON.stringify(body).includes('Never use emoji.')], `topic ${topic}`).toEqual([true, true]);
    await chat.append([answer]);
  }
});
