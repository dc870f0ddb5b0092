import { expect, test, vi } from 'vitest';
import { memoryStore, openConversation } from '../../src/conversation/index.ts';
import {
  agentTurns,
  chatTurns,
  compactionTrail,
  essay,
  exchange,
  fileText,
  heldSummariser,
  SUMMARY,
} from './histories.ts';

async function holding(input, options = {}) {
  const summariser = vi.fn(options.summariser ?? (() => SUMMARY));
  const chat = openConversation({ store: memoryStore(), budget: 4000, ...options, summariser });
  await chat.append(input);
  return { chat, summariser };
}

test('under the threshold nothing is written', async () => {
  const { chat } = await holding(chatTurns(10));
  const { events } = await chat.status();
  expect(await chat.prepare()).toMatchObject({ body: { messages: chatTurns(10) }, fits: true, compactions: [] });
  expect((await chat.status()).events).toBe(events);
  expect((await chat.prepare({ threshold: 0.5 })).compactions).toHaveLength(1);
});

test('where the fold is enough no summariser is called, and each of its markers recalls the original', async () => {
  const { chat, summariser } = await holding(chatTurns(100));
  await chat.compact();
  summariser.mockClear();
  const calls = Array.from({ length: 8 }, (_, n) => exchange('openai-chat', n, { text: fileText(n, 40) })).flat();
  await chat.append([{ role: 'user', content: 'Read the tables.' }, ...calls]);

  const { body, sources, summary, compactions } = await chat.prepare({ budget: 6000 });
  expect([compactions, summary, summariser.mock.calls]).toEqual([['fold'], SUMMARY, []]);
  const history = await chat.history();
  const shortened = [...body.messages.entries()].filter(
    ([i, { role, content }]) => role === 'tool' && content !== history[sources[i]].content,
  );
  expect(shortened.length).toBeGreaterThan(2);
  for (const [i, { content }] of shortened) {
    const [, reference] = [...content.matchAll(/ref (m\S+)/g)].at(-1);
    expect((await chat.recall(reference)).text).toBe(history[sources[i]].content);
  }
});

test('a summary after a fold is written from the originals', async () => {
  const { chat, summariser } = await holding(agentTurns('anthropic', 2), { budget: 6000 });
  expect((await chat.prepare()).compactions).toEqual(['fold']);
  await chat.compact({ budget: 1500 });
  const [{ messages }] = summariser.mock.lastCall;
  expect(messages.find(({ index }) => index === 2).parts[0].text).toBe(fileText(0));
});

test('screenshots that folds keep hiding are summarised before they outgrow memory', async () => {
  const { chat } = await holding([{ role: 'user', content: 'Find the form.' }], {
    budget: 20_000,
    maxReadLength: 12e6,
  });
  const methods = new Set();
  for (let n = 0; n < 45; n++) {
    const image = {
      type: 'image',
      source: { type: 'base64', media_type: 'image/png', data: 'A'.repeat(300_000 + 4 * n) },
    };
    await chat.append(exchange('anthropic', n, { tool: 'screenshot', text: [image] }));
    for (const method of (await chat.prepare()).compactions) methods.add(method);
  }
  expect([...methods]).toEqual(['fold', 'summary']);
});

test('over a long run every request fits, and extends the one before except at a rare compaction', async () => {
  const { chat, summariser } = await holding([], { recall: false });
  let [before, cuts] = [[], 0];
  for (let turn = 0; turn < 100; turn++) {
    const [question, answer] = chatTurns(1, turn);
    await chat.append([question]);
    const { body, fits, compactions } = await chat.prepare();
    expect(fits).toBe(true);
    if (compactions.length) cuts++;
    else expect(body.messages.slice(0, before.length)).toEqual(before);
    before = body.messages;
    await chat.append([answer]);
  }
  expect(summariser).toHaveBeenCalled();
  expect(cuts).toBeLessThan(20);
});

test('when what must stay is over the budget, it says so and does not loop', async () => {
  const { chat, summariser } = await holding({ system: essay(1, 400), messages: chatTurns(1) });
  for (let turn = 0; turn < 20; turn++) {
    await chat.append([{ role: 'user', content: `Well, ${turn}?` }]);
    expect(await chat.prepare()).toMatchObject({ fits: false, floor: { cause: 'system' } });
    await chat.append([{ role: 'assistant', content: 'No.' }]);
  }
  expect(summariser).not.toHaveBeenCalled();
  expect((await compactionTrail(chat)).length).toBeLessThanOrEqual(3);
});

test.each([
  ['little room', 215, true],
  ['no room', 320, false],
])('when what must stay leaves %s, summaries are rare and skip no message', async (_, sentences, fits) => {
  const { chat, summariser } = await holding({ system: essay(1, sentences), messages: chatTurns(1).slice(0, 1) });
  let cuts = 0;
  for (let n = 0; n < 80; n++) {
    await chat.append(exchange('anthropic', n, { text: fileText(n, 12) }));
    const prepared = await chat.prepare({ counter: 'o200k', budget: 4600 });
    expect(prepared.fits).toBe(fits);
    cuts += prepared.compactions.length;
  }
  // A budget that cannot be met is no reason to miss the cache at every request.
  expect(cuts).toBeGreaterThan(0);
  if (!fits) expect(cuts).toBeLessThan(4);
  expect(summariser.mock.calls.length).toBeLessThan(10);
  const read = new Set(summariser.mock.calls.flatMap(([{ messages }]) => messages.map(({ index }) => index)));
  expect(read.size).toBe(Math.max(-1, ...read) + 1);
});

test('a result that is larger than the whole budget is cut as a last resort, once', async () => {
  const huge = exchange('anthropic', 9, { text: fileText(9, 2000) });
  const { chat } = await holding([...agentTurns('anthropic', 2), { role: 'user', content: 'Read it.' }, ...huge]);
  const first = await chat.prepare();
  expect([first.fits, first.compactions.length]).toEqual([true, 1]);
  expect(await chat.prepare()).toMatchObject({ body: first.body, compactions: [] });
});

test('requests that an earlier summary kept make way for a large new one', async () => {
  const { chat } = await holding([...chatTurns(40), { role: 'user', content: 'Ready?' }]);
  await chat.compact();
  await chat.append([{ role: 'user', content: essay(1, 215) }]);
  expect(await chat.prepare()).toMatchObject({ fits: true });
});

test('a summariser that fails is reported, is not asked on each request, and is done without at need', async () => {
  const questions = (count, first) =>
    chatTurns(count, first).map((message, i) => ({ ...message, content: i % 2 ? 'Yes.' : essay(first + i, 6) }));
  const { chat, summariser } = await holding(questions(31, 0), { summariser: () => '', threshold: 0.6 });
  const failed = await chat.prepare();
  expect(failed).toMatchObject({ body: { messages: questions(31, 0) }, fits: true, error: { code: 'summary' } });
  await chat.prepare();
  expect(summariser).toHaveBeenCalledTimes(1);

  await chat.append(questions(20, 100));
  const rescued = await chat.prepare();
  expect(rescued).toMatchObject({ fits: true, compactions: ['summary'], error: { code: 'summary' } });
  expect(rescued.summary).toMatch(/^m\d+ user: /m);
});

test('a view that is over budget waits for the compaction that is under way, and one that fits does not', async () => {
  const { summariser, started, release } = heldSummariser();
  const { chat } = await holding(chatTurns(40), { summariser });
  const manual = chat.compact();
  await started;
  const waiting = chat.prepare();
  expect(await chat.prepare({ budget: 12_000, threshold: 0.1 })).toMatchObject({ compactions: [] });
  release();
  await manual;
  expect(await waiting).toMatchObject({ fits: true, summary: SUMMARY, compactions: [] });
});

test('several calls at once compact once, and all get a view that fits', async () => {
  const { chat, summariser } = await holding(chatTurns(100));
  const prepared = await Promise.all([0, 1, 2, 3].map(() => chat.prepare()));
  expect(prepared.map(({ fits }) => fits)).toEqual([true, true, true, true]);
  expect(summariser).toHaveBeenCalledTimes(1);
});
