import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { memoryStore, openConversation } from '../../src/conversation/index.ts';
import { agentTurns, exchange } from './histories.ts';

const BINDING = 'claude-opus-5-5';

const signatureAfter = (system, messages) =>
  createHash('sha256')
    .update(JSON.stringify([system, messages]))
    .digest('hex');
const thinkingIn = ({ messages }) => messages.filter(({ content }) => content[0].type === 'thinking');

/** A step of a model that signs its thinking with all that it was sent, and the result of its call. */
function stepAfter({ system, messages }, n) {
  const [call, result] = exchange('anthropic', n);
  const thinking = { type: 'thinking', thinking: `Step ${n}.`, signature: signatureAfter(system, messages) };
  return [{ ...call, content: [thinking, ...call.content] }, result];
}

function expectSignaturesHold({ system, messages }) {
  for (const message of thinkingIn({ messages })) {
    expect(message.content[0].signature).toBe(signatureAfter(system, messages.slice(0, messages.indexOf(message))));
  }
}

async function working(model, steps, store = memoryStore()) {
  const chat = openConversation({ store, budget: 4000 });
  await chat.append({ model, system: 'Work.', messages: [{ role: 'user', content: 'Check the tables.' }] });
  for (let n = 0; n < steps; n++) await chat.append(stepAfter((await chat.view()).body, n));
  return chat;
}

test('bound thinking stays valid through any mix of compactions, undos, rewinds and new system text', async () => {
  const action = fc.constantFrom('step', 'step', 'step', 'step', 'compact', 'overtaken', 'undo', 'rewind', 'system');
  const property = fc.asyncProperty(fc.array(action, { minLength: 20, maxLength: 40 }), async (actions) => {
    const chat = await working(BINDING, 4);
    for (const [n, action] of actions.entries()) {
      const { length, compacted } = await chat.status();
      if (action === 'compact') await chat.compact();
      if (action === 'undo' && compacted) await chat.undo();
      if (action === 'rewind') await chat.rewind(Math.max(1, length - 4));
      if (action === 'system') await chat.append({ system: `Work, at ${n} o'clock.`, messages: [] });
      if (action === 'step' || action === 'overtaken') {
        const { body } = await chat.prepare();
        // A compaction commits while the model is still answering the view from before it.
        if (action === 'overtaken') await chat.compact({ budget: 1500 });
        const step = stepAfter(body, 100 + n);
        await chat.append(step);
        if (action === 'step') expect((await chat.view()).body.messages).toEqual([...body.messages, ...step]);
      }
      expectSignaturesHold((await chat.view()).body);
    }
  });
  await fc.assert(property, { seed: 5, numRuns: Number(process.env.RUNS ?? 10) });
});

test.each([BINDING, undefined])('a summary removes the thinking of %s, and an undo brings it back', async (model) => {
  const chat = await working(model, 10);
  const before = await chat.view();
  await chat.compact();
  expect(thinkingIn((await chat.view()).body)).toEqual([]);
  await chat.undo();
  expect(await chat.view()).toEqual(before);
  expect(thinkingIn(before.body)).toHaveLength(10);
});

test('a reply that another connection appends can name the view that it follows from', async () => {
  const store = memoryStore();
  const chat = await working(BINDING, 10, store);
  const { body, id } = await chat.view();
  await chat.compact();
  await openConversation({ store }).append(stepAfter(body, 10), { replyTo: id });
  expect(thinkingIn((await chat.view()).body)).toEqual([]);
});

test.each([
  ['a compaction', (chat) => chat.compact({ budget: 1500 })],
  ['an undo', (chat) => chat.undo()],
  ['new system text', (chat) => chat.append({ system: 'Rest.', messages: [] })],
])('a reply that %s overtook is safe with no `replyTo`, whoever reads or appends', async (_, overtake) => {
  for (const isForgetful of [false, true]) {
    const store = memoryStore();
    const chat = await working(BINDING, 10, store);
    const connection = () => (isForgetful ? openConversation({ store, budget: 4000 }) : chat);
    for (let n = 10; n < 13; n++) await connection().append(stepAfter((await connection().prepare()).body, n));
    const { body } = await connection().view();
    expect(thinkingIn(body)).not.toEqual([]);
    await overtake(connection());
    await connection().view();
    await connection().append(stepAfter(body, 13));
    expectSignaturesHold((await chat.view()).body);

    const next = stepAfter((await connection().prepare()).body, 14);
    await connection().append(next);
    expect((await chat.view()).body.messages.slice(-2)).toEqual(next);
  }
});

test('a cache marker that moves within the same system text costs no thinking', async () => {
  const chat = await working(BINDING, 2);
  await chat.append({ system: [{ type: 'text', text: 'Work.', cache_control: { type: 'ephemeral' } }], messages: [] });
  expect(thinkingIn((await chat.view()).body)).toHaveLength(2);
});

test("Claude's thinking in AI SDK messages counts as bound when no model is named", async () => {
  const reasoning = { type: 'reasoning', text: 'Hm.', providerOptions: { anthropic: { signature: 'abc' } } };
  const chat = openConversation({ store: memoryStore(), budget: 3000 });
  await chat.append([...agentTurns('ai-sdk', 5), { role: 'user', content: 'Well?' }]);
  await chat.append([{ role: 'assistant', content: [reasoning, { type: 'text', text: 'Done.' }] }]);
  await chat.compact();
  expect((await chat.view()).body.messages.at(-1).content).toEqual([{ type: 'text', text: 'Done.' }]);
});

test('for an older model, a signed message stays byte for byte or leaves whole', async () => {
  const chat = await working('claude-sonnet-4-5', 12);
  await chat.compact();
  const [{ body, sources }, history] = [await chat.view(), await chat.history()];
  expect(thinkingIn(body).length).toBeGreaterThan(0);
  for (const [i, index] of sources.entries())
    if (history[index]?.role === 'assistant') expect(body.messages[i]).toEqual(history[index]);
});

test('for a model that thinks once in a round, the open round still begins with its thinking', async () => {
  const chat = await working('claude-sonnet-4-5', 1);
  for (let round = 1; round <= 2; round++) {
    await chat.append(Array.from({ length: 12 }, (_, n) => exchange('anthropic', round * 100 + n)).flat());
    expect(await chat.compact()).toMatchObject({ compacted: true });
    const { messages } = (await chat.view()).body;
    const lastSpoken = messages.findLastIndex(({ content }) => typeof content === 'string');
    expect(messages[lastSpoken + 1].content[0].type).toBe('thinking');
  }
});

const sharing = {
  'one object': (store) => {
    const chat = openConversation({ store, budget: 4000 });
    return () => chat;
  },
  'a new object for each call': (store) => () => openConversation({ store, budget: 4000 }),
};

test.each(Object.keys(sharing))('callers that prepare and reply in any order on %s get valid thinking', async (how) => {
  const action = fc.record({ caller: fc.nat(2), budget: fc.constantFrom(4000, 4000, 1800), speaks: fc.boolean() });
  const property = fc.asyncProperty(fc.array(action, { minLength: 15, maxLength: 30 }), async (actions) => {
    const store = memoryStore();
    await working(BINDING, 4, store);
    const chat = sharing[how](store);
    const sent = [];
    for (const [n, { caller, budget, speaks }] of actions.entries()) {
      if (sent[caller]) {
        const { body, id } = sent[caller];
        await chat().append(stepAfter(body, 100 + n), caller === 2 ? { replyTo: id } : {});
        sent[caller] = undefined;
      } else {
        if (speaks) await chat().append([{ role: 'user', content: `And table ${n}?` }]);
        sent[caller] = await chat().prepare({ budget });
      }
      expectSignaturesHold((await chat().view()).body);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: Number(process.env.RUNS ?? 20) });
});

test('a view that is never answered costs no thinking to a caller who names theirs, and others only for a time', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const chat = await working(BINDING, 1);
  async function keepsThinking(n, optionsFor = () => ({})) {
    const view = await chat.prepare({ budget: 50_000 });
    await chat.append(stepAfter(view.body, n), optionsFor(view));
    vi.advanceTimersByTime(6 * 60_000);
    return (await chat.view()).body.messages.at(-2).content[0].type === 'thinking';
  }
  await chat.prepare();
  expect(await keepsThinking(3)).toBe(true);
  expect(await keepsThinking(4, ({ id }) => ({ replyTo: id }))).toBe(true);
  expect([await keepsThinking(5), await keepsThinking(6), await keepsThinking(7)]).toEqual([false, false, true]);
});
