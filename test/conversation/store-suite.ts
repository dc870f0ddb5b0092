// The checks that every store passes, in Node, in workerd and in a browser. Each throws on failure.
// `open` makes a new connection to one conversation, which is empty at the start of each check.
import { openConversation } from '../../src/conversation/lite.ts';
import { agentTurns, allEvents, chatTurns, compactionTrail, heldSummariser, SUMMARY } from './histories.ts';

function same(actual, expected, what) {
  const [got, wanted] = [JSON.stringify(actual), JSON.stringify(expected)];
  if (got !== wanted) throw new Error(`${what}: expected ${wanted?.slice(0, 300)}, got ${got?.slice(0, 300)}`);
}

const codeOf = (promise) =>
  promise.then(
    () => 'no error',
    (error) => error.code,
  );
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const connect = (open, options) => openConversation({ store: open(), budget: 2000, ...options });
const record = (position, text) => ({ list: 'events', position, text });

export const storeSuite = {
  async 'writes only on the state that was expected'(open) {
    const store = open();
    same(await store.state(), undefined, 'the first state');
    const write = (expected, state, position) =>
      store.write({ expected, state, records: [record(position, state)], keys: [{ key: state, position }] });
    same([await write(undefined, 'a', 0), await write(undefined, 'b', 1)], [true, false], 'two first writes');
    same([await store.state(), await store.read('events', 0, 9, 99)], ['a', ['a']], 'after a refused write');
    same([await store.findKey('a'), await store.findKey('b')], [0, undefined], 'the keys');
  },

  async 'reads records in order, and stops at the length that was asked for'(open) {
    const store = open();
    const texts = Array.from({ length: 600 }, (_, i) => String(i).padStart(10, '0'));
    await store.write({ state: 's', records: texts.map((text, i) => record(i, text)), keys: [] });
    same(await store.read('events', 5, 590, 1e9), texts.slice(5, 590), 'a range');
    same(await store.read('events', 5, 590, 25), texts.slice(5, 8), 'a bounded range');
    same(await store.read('messages', 0, 9, 1e9), [], 'the other list');
  },

  async 'shows a compacted conversation the same after a reload'(open) {
    const before = connect(open);
    const messages = agentTurns('anthropic', 6);
    await before.append({ model: 'claude-sonnet-4-5', messages });
    same((await before.compact()).compacted, true, 'compacted');
    const after = connect(open);
    same(await after.view(), await before.view(), 'the view');
    same(await after.history(), messages, 'the history');
    await after.undo();
    same((await before.view()).body.messages, messages, 'the view after an undo');
  },

  async 'stores a message larger than a database row whole'(open) {
    // Surrogate pairs at odd and at even offsets, so that one lies across any place where a store might split.
    const content = `${'🦊'.repeat(400_000)}x${'🦊'.repeat(400_000)}${'漢'.repeat(900_000)}\u0000\ud800`;
    const messages = [{ role: 'user', content }, ...chatTurns(1)];
    await connect(open).append(messages);
    same(await connect(open).history(), messages, 'the history');
  },

  async 'adds nothing twice when an append is retried from two connections at once'(open) {
    const messages = chatTurns(1);
    const results = await Promise.all([0, 1, 2].map(() => connect(open).append(messages, { key: 'k' })));
    same(results.filter(({ duplicate }) => !duplicate).length, 1, 'appends that counted');
    same(await connect(open).history(), messages, 'the history');
    same(await codeOf(connect(open).append(chatTurns(2), { key: 'k' })), 'conflict', 'the key with other messages');
  },

  async 'stores an append again once a rewind has taken it back, and then only once'(open) {
    const chat = connect(open);
    const [first, messages] = [chatTurns(1), chatTurns(2, 1)];
    await chat.append(first);
    const send = (batch = messages) => connect(open).append(batch, { key: 'k' });
    await send();
    for (const length of [2, 2, 3, 5, 2]) {
      await chat.rewind(length);
      same(await send(), { index: 2, length: 6, duplicate: false }, `after a rewind to ${length}`);
      same(await send(), { index: 2, length: 6, duplicate: true }, 'its retry');
      same(await chat.history(), [...first, ...messages], 'the history');
    }
    // The places of the rewound messages are taken, and the key comes with an edited message.
    await chat.rewind(2);
    await chat.append(chatTurns(2, 5));
    same((await send(chatTurns(1, 9))).index, 6, 'other messages under the freed key');

    const events = await allEvents(chat);
    await chat.delete();
    await chat.importLog(events);
    same((await send(chatTurns(1, 9))).duplicate, true, 'a retry after an import');
  },

  async 'lets one connection compact at a time, and keeps what another appends meanwhile'(open) {
    const [one, two] = [connect(open), connect(open)];
    await one.append(chatTurns(20));
    const { summariser, started, release } = heldSummariser();
    const running = one.compact({ summariser });
    await started;
    same(await codeOf(two.compact()), 'busy', 'a second compaction');
    await two.append(chatTurns(1, 20));
    release();
    await running;
    same((await two.view()).body.messages.slice(-2), chatTurns(1, 20), 'the end of the view');
  },

  async 'closes the start that a closed tab left, once its lease has lapsed'(open) {
    const store = open();
    let isClosed = false;
    const write = (change) => (isClosed ? Promise.reject(new Error('closed')) : store.write(change));
    const tab = openConversation({ store: { ...store, write }, budget: 2000, leaseMs: 50 });
    await tab.append(chatTurns(20));
    const { summariser, started, release } = heldSummariser();
    const running = codeOf(tab.compact({ summariser }));
    await started;
    isClosed = true;
    release();
    await running;

    const next = connect(open);
    while (!(await next.status()).compaction.abandoned) await sleep(20);
    await next.compact();
    same(await compactionTrail(next), ['start', 'end:abandoned', 'start', 'replace', 'end:committed'], 'the log');
    same(await next.history(), chatTurns(20), 'the history');
  },

  async 'loses nothing when 200 appends race 10 compactions'(open) {
    const tabs = [0, 1, 2, 3].map(() => connect(open));
    await tabs[0].append(chatTurns(20));
    // Each append waits for its wave, and each wave is let go from inside a summary, so they are sure to overlap.
    const gates = Array.from({ length: 10 }, () => heldSummariser());
    const appends = Array.from({ length: 200 }, async (_, i) => {
      await gates[i % 10].started;
      return tabs[i % 4].append(chatTurns(1, 100 + i));
    });
    let wave = 0;
    const summariser = async () => {
      const mine = wave++;
      gates[mine].summariser();
      await Promise.all(appends.filter((_, i) => i % 10 === mine).slice(0, 10));
      return SUMMARY;
    };
    const compactions = Array.from({ length: 10 }, async (_, i) => {
      for (;;) {
        const outcome = await tabs[i % 4].compact({ summariser }).catch((error) => error);
        if (outcome.compacted) return;
        if (outcome instanceof Error && !['busy', 'changed'].includes(outcome.code)) throw outcome;
        await sleep(5);
      }
    });
    const [placed] = await Promise.all([Promise.all(appends), ...compactions]);

    const reader = connect(open);
    const history = await reader.history();
    same(history.length, 440, 'the length of the history');
    for (const [i, { index }] of placed.entries()) same(history.slice(index, index + 2), chatTurns(1, 100 + i), i);
    const cycle = ['start', 'replace', 'end:committed'];
    same(await compactionTrail(reader), Array(10).fill(cycle).flat(), 'the compactions');
    const events = await allEvents(reader);
    same(
      events.findIndex(({ seq }, i) => seq !== i),
      -1,
      'a gap in the log',
    );
    const { end } = events.findLast(({ type }) => type === 'compaction/replace');
    same((await reader.view()).body.messages.slice(end - 440), history.slice(end), 'the view after the summary');
  },

  async 'forgets everything on delete, even with a compaction under way'(open) {
    const [one, two] = [connect(open), connect(open)];
    await one.append(chatTurns(20), { key: 'k' });
    const { summariser, started, release } = heldSummariser();
    const running = codeOf(one.compact({ summariser }));
    await started;
    await two.delete();
    same([await codeOf(two.view()), await open().read('messages', 0, 9, 99)], ['not_found', []], 'what is left');
    await two.append(chatTurns(20, 50), { key: 'k' });
    release();
    same(await running, 'changed', 'the compaction');
    same((await one.view()).body.messages, chatTurns(20, 50), 'the new conversation');
  },
};
