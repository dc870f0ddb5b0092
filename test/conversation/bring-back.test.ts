// What one compaction had no room for comes back when there is room, or when it is pinned.
import { describe, expect, test, vi } from 'vitest';
import { memoryStore, openConversation } from '../../src/conversation/index.ts';
import { compact } from '../../src/index.ts';
import { agentRequest, agentTurns, chatTurns, essay, FORMATS, heldSummariser, listOf, SUMMARY } from './histories.ts';

const RULE = 'From now on, always answer in French.';
const said = (content, reply = 'Noted.') => [
  { role: 'user', content },
  { role: 'assistant', content: reply },
];
const textOf = ({ body }) => JSON.stringify(body);

async function holding(input, options = {}) {
  const chat = openConversation({ store: memoryStore(), budget: 3000, ...options });
  await chat.append(input);
  return chat;
}

/** Appends each question, prepares, and appends its reply. Returns the views. */
async function talk(chat, messages) {
  const views = [];
  for (const message of messages) {
    await chat.append([message]);
    if (message.role === 'user') views.push(await chat.prepare());
  }
  return views;
}

describe('a paste that nearly fills the budget', () => {
  test.each([150, 185])('of %i sentences costs no rule once it has left', async (sentences) => {
    const chat = await holding([...chatTurns(2), ...said(RULE)]);
    await talk(chat, [...chatTurns(30, 2), ...said(`Read this. ${essay(1, sentences)}`), ...chatTurns(4, 40)]);
    // That is long enough for the compactions around the paste to be the ones that later cuts start from.
    for (let first = 50; first < 650; first += 10) {
      await chat.append(chatTurns(10, first));
      const view = await chat.prepare();
      expect([view.fits, textOf(view).split(RULE).length > 1], `turn ${first}`).toEqual([true, true]);
      expect(textOf(view).match(/<summary-/g)).toHaveLength(1);
    }
  });

  test('never makes a summariser write less', async () => {
    const summariser = vi.fn(() => SUMMARY);
    const chat = await holding([], { summariser });
    const pastes = [120, 150, 170, 185].flatMap((size, n) => [...said(essay(n, size)), ...chatTurns(12, 100 * n)]);
    await talk(chat, [...chatTurns(20), ...pastes]);
    const inputs = summariser.mock.calls.map(([input]) => input);
    expect(inputs.length).toBeGreaterThan(4);
    expect(Math.min(...inputs.map(({ maxTokens }) => maxTokens))).toBeGreaterThan(0.95 * inputs[0].maxTokens);
    expect(inputs.slice(1).every(({ previous }) => previous === SUMMARY)).toBe(true);
  });
});

describe('a raised budget', () => {
  test('brings back what it has room for, once and with no summariser, and in the end everything', async () => {
    const summariser = vi.fn(() => SUMMARY);
    const chat = await holding([], { summariser, recall: false });
    const small = (await talk(chat, chatTurns(80))).at(-1);
    summariser.mockClear();

    const larger = await chat.prepare({ budget: 12_000 });
    expect(larger).toMatchObject({ fits: true, compactions: ['fold'], summary: SUMMARY });
    expect(larger.tokens).toBeGreaterThan(1.5 * small.tokens);
    expect(await chat.prepare({ budget: 12_000 })).toMatchObject({ body: larger.body, compactions: [] });

    const whole = await chat.prepare({ budget: 50_000 });
    expect([whole.body.messages, whole.summary, summariser.mock.calls]).toEqual([chatTurns(80), undefined, []]);
  });

  test('is not the usual budget after a manual compaction to a smaller one', async () => {
    const chat = await holding(chatTurns(30), { budget: 8000 });
    await chat.compact({ budget: 2000 });
    expect((await chat.prepare()).compactions).toEqual([]);
    expect((await chat.prepare({ budget: 20_000 })).body.messages).toEqual(chatTurns(30));
  });
});

describe('pinning a message that has been compacted', () => {
  test.each(FORMATS)('brings it back at once in %s, with its call, and keeps the summary', async (format) => {
    const request = agentRequest(format, 10);
    const chat = await holding(request, { budget: undefined });
    await chat.compact({ budget: 4000, summariser: () => SUMMARY });
    const { sources } = await chat.view();
    const history = listOf(request);
    const index = history.findIndex((message, i) => !sources.includes(i) && JSON.stringify(message).includes('tier'));

    await chat.pin(index);
    const view = await chat.view();
    expect(listOf(view.body)[view.sources.indexOf(index)]).toEqual(history[index]);
    expect(view.sources).toContain(index - 1);
    expect([view.summary, view.tokens <= 4000]).toEqual([SUMMARY, true]);
  });

  test('works however long ago it left, and lasts through later summaries', async () => {
    const chat = await holding([], { budget: 1500 });
    for (let first = 0; first < 500; first += 20) {
      await chat.append(chatTurns(20, first));
      await chat.prepare();
      if (first === 300) await chat.pin(21);
      if (first >= 300) expect(textOf(await chat.view())).toContain(essay(10));
    }
  });

  test('keeps what the options of that compaction had pinned', async () => {
    const chat = await holding(chatTurns(60));
    await chat.compact({ pin: ({ index }) => index === 11 });
    await chat.pin(21);
    for (const topic of [5, 10]) expect(textOf(await chat.view())).toContain(essay(topic));
  });

  test('waits for the next `prepare` while another compaction is running', async () => {
    const { summariser, started, release } = heldSummariser();
    const chat = await holding(chatTurns(40));
    await chat.compact();
    await chat.append(chatTurns(5, 40));
    const running = chat.compact({ summariser }).catch(({ code }) => code);
    await started;
    await chat.pin(21);
    const prepared = chat.prepare();
    release();
    expect(await running).toBe('changed');
    expect(textOf(await prepared)).toContain(essay(10));
  });
});

test.each([
  ['a chat', [...chatTurns(3), ...said(RULE), ...chatTurns(40, 3)]],
  ['an agent', agentTurns('anthropic', 8)],
])('a fold of %s is the very cut that `compact` makes', async (_, messages) => {
  // So small a budget has no room for a summary.
  const budget = 340;
  const view = await (await holding(messages)).prepare({ budget });
  expect(view.compactions).toEqual(['fold']);
  expect(view.body.messages).toEqual(compact(messages, { budget, since: messages.length }).body);
});
