import { describe, expect, test, vi } from 'vitest';
import { memoryStore, openConversation } from '../../src/conversation/index.ts';
import { agentRequest, allEvents, chatTurns, compactionTrail, heldSummariser, SUMMARY } from './histories.ts';

const REQUEST = agentRequest('openai-chat');
const LATER = [{ role: 'user', content: 'One more thing.' }];

async function filled(options = {}) {
  const chat = openConversation({ store: memoryStore(), budget: 3000, ...options });
  await chat.append(REQUEST);
  return chat;
}

/** Starts a compaction, and returns once its summariser is waiting. */
async function midway(chat, options = {}) {
  const held = heldSummariser();
  const outcome = chat.compact({ summariser: held.summariser, ...options }).catch((error) => error);
  const input = await held.started;
  const finish = () => {
    held.release();
    return outcome;
  };
  return { input, outcome, finish };
}

describe('a store that fails', () => {
  /** Fails the call numbered `at`: before it acts, after it acts, or from then on as a crash does. */
  function faulty(store, at, manner) {
    const calls = [];
    const wrap =
      (name) =>
      async (...args) => {
        const number = calls.push({ name, text: name === 'write' ? JSON.stringify(args[0].records) : '' }) - 1;
        const fails = manner === 'crash' ? number >= at : number === at;
        const result = fails && manner !== 'after' ? undefined : await store[name]?.(...args);
        if (fails) throw new Error('disk on fire');
        return result;
      };
    const methods = Object.fromEntries(
      ['state', 'read', 'findKey', 'write', 'flush'].map((name) => [name, wrap(name)]),
    );
    return { calls, store: { ...methods, process: 'first' } };
  }

  test.each(['before', 'after', 'crash'])('leaves the history whole at every step (%s)', async (manner) => {
    const codes = new Set();
    for (let at = 0; ; at++) {
      const inner = memoryStore();
      const restarted = openConversation({ store: { ...inner, process: 'second' }, budget: 3000 });
      await restarted.append(REQUEST);
      const { store, calls } = faulty(inner, at, manner);
      const outcome = await openConversation({ store, budget: 3000, flush: true })
        .compact()
        .catch((error) => error);
      if (calls.length <= at) break;
      codes.add(outcome.code);

      expect(await restarted.history()).toEqual(REQUEST.messages);
      const committed = outcome.compacted || calls[at].name === 'flush';
      expect((await restarted.status()).compacted).toBe(Boolean(committed));
      if (!committed) expect((await restarted.view()).body).toEqual(REQUEST);
      expect(calls.filter(({ text }) => text.includes('failed\\"')).length).toBeLessThanOrEqual(1);
      if (manner !== 'crash') expect((await restarted.status()).compaction).toBeUndefined();

      expect(await restarted.compact()).toMatchObject({ fits: true });
      expect((await compactionTrail(restarted)).join(' ')).toMatch(/^(start end:\S+ )?start replace end:committed$/);
    }
    expect([...codes]).toEqual(expect.arrayContaining(['persistence', 'commit']));
  });

  test('gets exactly one attempt to record the failure, and the start stays detectable', async () => {
    const inner = memoryStore();
    let isBroken = false;
    const write = vi.fn((change) => (isBroken ? Promise.reject(new Error('full')) : inner.write(change)));
    const chat = await filled({ store: { ...inner, write } });
    const summariser = () => {
      isBroken = true;
      write.mockClear();
      throw new Error('no model');
    };
    await expect(chat.compact({ summariser })).rejects.toMatchObject({ code: 'summary' });
    expect(write).toHaveBeenCalledTimes(1);
    expect((await chat.status()).compaction).toMatchObject({ owner: { kind: 'manual' }, abandoned: false });
  });

  test('is flushed only when asked, and only after the commit', async () => {
    const seen = [];
    const flush = async () => seen.push((await chat.status()).compacted);
    const chat = await filled({ store: { ...memoryStore(), flush } });
    await chat.compact();
    await chat.undo();
    await chat.compact({ flush: true });
    expect(seen).toEqual([true]);
  });
});

describe('a bad summary is never committed', () => {
  test.each([
    ['a summariser that throws', () => Promise.reject(new Error('the secret plan')), /summariser failed/],
    ['an empty summary', () => ' \n', /is empty/],
    ['no summary at all', () => undefined, /is empty/],
    ['one that was cut off', () => ({ text: SUMMARY, complete: false }), /cut off/],
    ['a one-line stub', () => 'Summary of the conversation so far.', /too short/],
    ['an error in the place of one', () => `Error generating summary: ${SUMMARY}`, /error message/],
    ['one longer than its range', ({ request }) => JSON.stringify(request).repeat(2), /not smaller/],
    ['a summariser that never answers', () => new Promise(() => {}), /did not finish in 200 ms/],
  ])('%s', async (_, summariser, message) => {
    const chat = await filled();
    const error = await chat.compact({ summariser, timeoutMs: 200 }).catch((error) => error);
    expect(error).toMatchObject({ code: 'summary', message: expect.stringMatching(message) });
    expect((await chat.view()).body).toEqual(REQUEST);
    expect(await compactionTrail(chat)).toEqual(['start', 'end:failed:summary']);
    expect(JSON.stringify([error.message, await allEvents(chat)])).not.toContain('secret plan');
    expect(await chat.compact()).toMatchObject({ compacted: true, fits: true });
  });
});

describe('a change while the summary is being written', () => {
  test('selected-span lets appends through, and they stay last', async () => {
    const chat = await filled();
    const { finish } = await midway(chat);
    await chat.append(LATER);
    expect(await finish()).toMatchObject({ compacted: true, summary: SUMMARY });
    expect((await chat.view()).body.messages.slice(-2)).toEqual([REQUEST.messages.at(-1), ...LATER]);
  });

  test.each([
    ['whole-surface', 'an append', (chat) => chat.append(LATER)],
    ['whole-surface', 'new request fields', (chat) => chat.append({ temperature: 1, messages: [] })],
    ['whole-surface', 'an edit of the last message', (chat) => chat.rewind(60).then(() => chat.append(LATER))],
    ['selected-span', 'a rewind into the range', (chat) => chat.rewind(3)],
    ['selected-span', 'a history regrown past it', (chat) => chat.rewind(1).then(() => chat.append(chatTurns(40)))],
    ['selected-span', 'a pin in the range', (chat) => chat.pin(3)],
  ])('%s drops the summary after %s', async (stability, _, change) => {
    const chat = await filled();
    const { finish } = await midway(chat, { stability });
    await change(chat);
    const before = await chat.view();
    expect(await finish()).toMatchObject({ code: 'changed' });
    expect(await chat.view()).toEqual(before);
    expect(await compactionTrail(chat)).toEqual(['start', 'end:failed:changed']);
  });

  test('whole-surface commits when nothing changed', async () => {
    expect(await (await filled()).compact({ stability: 'whole-surface' })).toMatchObject({ compacted: true });
  });

  test('an undo of the summary that it builds on drops it', async () => {
    const chat = await filled();
    await chat.compact();
    await chat.append(chatTurns(20));
    const { finish } = await midway(chat);
    await chat.undo();
    expect(await finish()).toMatchObject({ code: 'changed' });
  });
});

describe('the lock', () => {
  test('lets one of several compactions that start together run', async () => {
    const chat = await filled();
    const { summariser, started, release } = heldSummariser();
    const outcomes = [0, 1, 2].map(() => chat.compact({ summariser }).catch((error) => error.code));
    await started;
    release();
    expect(await Promise.all(outcomes)).toEqual([expect.objectContaining({ compacted: true }), 'busy', 'busy']);
    expect(await compactionTrail(chat)).toEqual(['start', 'replace', 'end:committed']);
  });

  test('can be checked again after any await, and says who asked', async () => {
    const chat = await filled();
    const { finish } = await midway(chat, { requestedBy: '/compact' });
    const expected = { owner: { kind: 'manual' }, requestedBy: '/compact', abandoned: false };
    expect((await chat.status()).compaction).toMatchObject(expected);
    await finish();
    expect((await chat.status()).compaction).toBeUndefined();
  });

  test('is renewed for as long as a slow summary takes', async ({ onTestFinished }) => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const chat = await filled();
    const { finish } = await midway(chat);
    await vi.advanceTimersByTimeAsync(120_000);
    await expect(chat.compact()).rejects.toMatchObject({ code: 'busy' });
    expect(await finish()).toMatchObject({ compacted: true });
    expect(vi.getTimerCount()).toBe(0);
  });

  test('once lost, keeps its old holder from committing', async ({ onTestFinished }) => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const chat = await filled();
    const sleeper = await midway(chat);
    vi.setSystemTime(Date.now() + 31_000);
    const successor = await midway(chat);
    expect(await sleeper.finish()).toMatchObject({ code: 'changed' });
    expect(await successor.finish()).toMatchObject({ compacted: true });
    expect(await compactionTrail(chat)).toEqual(['start', 'end:abandoned', 'start', 'replace', 'end:committed']);
  });
});

describe('cancelling', () => {
  test('before the start writes nothing', async () => {
    const chat = await filled();
    await expect(chat.compact({ signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'cancelled' });
    expect(await compactionTrail(chat)).toEqual([]);
  });

  test('during the summary reaches the summariser, and does not wait for it', async () => {
    const chat = await filled();
    const controller = new AbortController();
    const { input, outcome } = await midway(chat, { signal: controller.signal });
    controller.abort();
    expect(await outcome).toMatchObject({ code: 'cancelled' });
    expect(input.signal.aborted).toBe(true);
    expect((await chat.view()).body).toEqual(REQUEST);
    expect(await compactionTrail(chat)).toEqual(['start', 'end:failed:cancelled']);
  });
});

describe('turns', () => {
  const CHAT = chatTurns(40);

  test('a manual compaction waits for the turn to end, and an automatic one belongs to it', async () => {
    const chat = openConversation({ store: memoryStore(), budget: 2000 });
    await chat.turn(async () => {
      await chat.append(CHAT);
      await expect(chat.compact()).rejects.toMatchObject({ code: 'busy' });
      await chat.prepare();
      const start = (await allEvents(chat)).find(({ type }) => type === 'compaction/start');
      expect(start).toMatchObject({
        owner: { kind: 'turn', turn: (await chat.status()).turn },
        requestedBy: 'pressure',
      });
    });
    await chat.append(CHAT);
    expect(await chat.compact()).toMatchObject({ compacted: true });
  });

  test('a turn that ends, even by throwing, cancels its compaction', async () => {
    const { summariser, started } = heldSummariser();
    const chat = openConversation({ store: memoryStore(), budget: 2000, summariser });
    await chat.append(CHAT);
    let preparing: Promise<unknown>;
    const turn = chat.turn(async () => {
      preparing = chat.prepare().catch((error) => error);
      await started;
      throw new Error('stopped');
    });
    await expect(turn).rejects.toThrow('stopped');
    expect(await preparing).toMatchObject({ code: 'cancelled' });
    expect(await chat.status()).toEqual({ exists: true, length: 80, events: 85, pins: [], compacted: false });
  });

  test('a turn that another tab left open does not hold up the next', async () => {
    const store = memoryStore();
    const stuck = heldSummariser();
    const left = openConversation({ store }).turn(stuck.summariser);
    await stuck.started;
    const chat = openConversation({ store });
    await chat.turn(() => chat.append(LATER));
    expect((await chat.status()).turn).toBeUndefined();
    stuck.release();
    await left;
  });
});
