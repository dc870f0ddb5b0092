// Stored conversations on disk, under real servers that share one state directory and are suspended and killed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  cpSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { journalStore } from '../../src/cli/server/journal-store.ts';
import { chatTurns, heldSummariser, SUMMARY } from '../conversation/histories.ts';
import { modelServer, REPLIES } from '../conversation/loopback.ts';
import { storeSuite } from '../conversation/store-suite.ts';
import releasedView from './fixtures/v1/view.json';
import { startServer } from './start-server.ts';

const scratch = mkdtempSync(join(tmpdir(), 'contextfold-shared-'));
const newFolder = () => mkdtempSync(join(scratch, 'state-'));
afterAll(() => rmSync(scratch, { recursive: true }));

async function serverOn(state, vars = {}) {
  const server = await startServer(state, { vars });
  onTestFinished(() => server.stop('SIGKILL'));
  async function call(method, path, body, headers) {
    const init = { method, headers, body: JSON.stringify(body) };
    return (await fetch(`${server.url}/v1/conversations/${path}`, init)).json();
  }
  return {
    ...server,
    call,
    say: (id, content) => call('POST', `${id}/messages`, [{ role: 'user', content }]),
    said: async (id) => (await call('GET', id)).messages.map(({ content }) => content),
  };
}

test('two servers lose no acknowledged append, however they are suspended and killed', async () => {
  const state = newFolder();
  const [first, second] = await Promise.all([serverOn(state), serverOn(state)]);
  const acknowledged = new Map();
  const counts = [0, 0];
  let isOver = false;
  async function keepWriting(server, side, name) {
    for (let n = 0; !isOver; n++) {
      const content = `${name} ${n}`;
      const reply = await server.say('shared', content).catch(() => undefined);
      if (!reply) return;
      expect(reply.error).toBeUndefined();
      acknowledged.set(content, reply.index);
      counts[side]++;
      await sleep(15);
    }
  }
  const writers = [first, second].flatMap((server, side) => ['a', 'b'].map((n) => keepWriting(server, side, side + n)));

  // Short suspensions land at many points of a request, and the long one is a laptop's sleep.
  for (const [round, ms] of [...Array(20).fill(20), 6000].entries()) {
    const [suspended, other] = round % 2 ? [second, 0] : [first, 1];
    const before = counts[other];
    process.kill(suspended.pid, 'SIGSTOP');
    await sleep(ms);
    await expect.poll(() => counts[other], { timeout: 20_000, interval: 10 }).toBeGreaterThan(before);
    process.kill(suspended.pid, 'SIGCONT');
    await sleep(20);
  }
  const before = counts[0];
  await expect.poll(() => counts[0], { timeout: 20_000 }).toBeGreaterThan(before + 4);
  await first.stop('SIGKILL');
  isOver = true;
  await Promise.all(writers);

  for (const server of [second, await serverOn(state)]) {
    const said = await server.said('shared');
    expect([...acknowledged.values()].map((index) => said[index])).toEqual([...acknowledged.keys()]);
    expect(new Set(said).size).toBe(said.length);
  }
});

test('each server sees what the other appends, deletes and begins anew', async () => {
  const state = newFolder();
  const [first, second] = await Promise.all([serverOn(state), serverOn(state)]);
  // More than stay open in memory.
  const ids = Array.from({ length: 20 }, (_, i) => `c${i}`);
  for (const [word, server] of Object.entries({ one: first, two: second, three: first }))
    await Promise.all(ids.map((id) => server.say(id, `${word} of ${id}`)));
  expect(await second.said('c0')).toEqual(['one of c0', 'two of c0', 'three of c0']);

  await first.call('DELETE', 'c0');
  expect(readdirSync(join(state, 'conversations'))).toHaveLength(19);
  await first.say('c0', 'anew '.repeat(2000));
  expect(await second.said('c0')).toEqual(['anew '.repeat(2000)]);
  await first.call('DELETE', 'c0');
  expect(await second.call('GET', 'c0/status')).toMatchObject({ exists: false });
  expect(await second.stop('SIGINT')).toBe(0);
});

test("a server honours the other's compaction while that one lives, and takes over at once when it has died", async () => {
  const held = heldSummariser();
  const model = await modelServer((body, n) => (n === 1 ? held.summariser(body) : { body: REPLIES.openai(SUMMARY) }));
  const vars = {
    CONTEXTFOLD_SUMMARISER: 'openai',
    CONTEXTFOLD_SUMMARISER_URL: model.url,
    CONTEXTFOLD_SUMMARISER_MODEL: 'small',
  };
  const state = newFolder();
  const [first, second] = await Promise.all([serverOn(state, vars), serverOn(state, vars)]);
  await first.call('POST', 'c/messages', chatTurns(30));
  first.call('POST', 'c/compact?budget=2000').catch(() => {});
  await held.started;
  expect(await second.call('POST', 'c/compact?budget=2000')).toMatchObject({ error: { code: 'busy' } });
  await first.stop('SIGKILL');
  expect(await second.call('POST', 'c/compact?budget=2000')).toMatchObject({ compacted: true, summary: SUMMARY });
});

// Never regenerate the fixture: it stands for what users already have.
test('a directory that release 0.2 wrote opens whole, even after a write that broke off, and goes on', async () => {
  const state = newFolder();
  const folder = join(state, 'conversations');
  cpSync(new URL('fixtures/v1/conversations', import.meta.url), folder, { recursive: true });
  appendFileSync(join(folder, readdirSync(folder)[0]), '{"expected":"{\\"version');
  const server = await serverOn(state);
  expect(await server.call('GET', 'old')).toEqual(releasedView);
  const again = await server.call('POST', 'old/messages', chatTurns(8), { 'idempotency-key': 'first' });
  expect(again).toMatchObject({ duplicate: true });

  await server.call('POST', 'old/messages', chatTurns(8, 9));
  const { body, fits } = await server.call('POST', 'old/prepare?budget=1500');
  expect([fits, JSON.stringify(body).match(/<summary-/g).length]).toEqual([true, 1]);
  const { events } = await (await serverOn(state)).call('GET', 'old/log');
  expect(events.flatMap(({ message }) => message ?? [])).toEqual(chatTurns(17));
});

describe('a journal', () => {
  const newFile = () => join(newFolder(), 'conversations', 'journal');
  const writeOf = (position, by = '') => ({
    expected: position ? `state ${position - 1}` : undefined,
    state: `state ${position}`,
    records: [{ list: 'events', position, text: `évent\n${position}${by}` }],
    keys: [],
  });
  async function eventsIn(file) {
    const store = journalStore(file);
    await store.state();
    return store.read('events', 0, 9, 99);
  }

  test.each(Object.keys(storeSuite))('%s', (name) => {
    const file = newFile();
    return storeSuite[name](() => journalStore(file));
  });

  test('is private, and is not made by a read', async () => {
    const file = newFile();
    expect([await eventsIn(file), readdirSync(join(file, '../..'))]).toEqual([[], []]);
    await journalStore(file).write(writeOf(0));
    expect([file, join(file, '..')].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
  });

  test("passes over a write that broke off at any byte, or lets it win if only its line's end was missing", async () => {
    const whole = newFile();
    await journalStore(whole).write(writeOf(0));
    const { size } = statSync(whole);
    await journalStore(whole).write(writeOf(1));
    const bytes = readFileSync(whole);
    for (let end = size; end < bytes.length; end++) {
      writeFileSync(whole, bytes.subarray(0, end));
      const wins = end < bytes.length - 1;
      expect(await journalStore(whole).write(writeOf(1, ' again'))).toBe(wins);
      expect(await eventsIn(whole)).toEqual(['évent\n0', wins ? 'évent\n1 again' : 'évent\n1']);
    }
  });

  /** Starts a write in another process. Resolves, once that is suspended, to what resumes it and gives the outcome. */
  async function suspendedIn(file, write) {
    const child = spawn(process.execPath, [
      '--import',
      'tsx',
      'test/cli/suspended-writer.ts',
      file,
      JSON.stringify(write),
    ]);
    const exited = once(child, 'exit');
    onTestFinished(() => void child.kill('SIGKILL'));
    await once(child.stdout, 'data');
    return async () => {
      // The first signal may come before the process has stopped.
      const timer = setInterval(() => child.kill('SIGCONT'), 20);
      const [code] = await exited.finally(() => clearInterval(timer));
      return { 0: 'written', 3: 'refused' }[code];
    };
  }

  test('refuses the write of a process that was overtaken while it was suspended in the middle of it', async () => {
    const file = newFile();
    const store = journalStore(file);
    await store.write(writeOf(0));
    const resume = await suspendedIn(file, writeOf(1, ' late'));
    expect([await store.write(writeOf(1)), await store.write(writeOf(2))]).toEqual([true, true]);
    expect(await resume()).toBe('refused');
    expect(await store.write(writeOf(3))).toBe(true);
    expect(await eventsIn(file)).toEqual(['évent\n0', 'évent\n1', 'évent\n2', 'évent\n3']);
  });

  test('keeps a suspended write out of a conversation that was deleted and begun anew meanwhile', async () => {
    const file = newFile();
    const store = journalStore(file);
    await store.write(writeOf(0));
    const resume = await suspendedIn(file, writeOf(1, ' late'));
    await store.clear();
    await store.write(writeOf(0, ' anew'));
    await resume();
    expect(await eventsIn(file)).toEqual(['évent\n0 anew']);
  });

  test('refuses to open with a line missing, and can still be deleted', async () => {
    const file = newFile();
    for (const position of [0, 1, 2]) await journalStore(file).write(writeOf(position));
    writeFileSync(file, readFileSync(file, 'utf8').replace(/.*"after":1.*\n/, ''));
    const store = journalStore(file);
    await expect(store.state()).rejects.toThrow('a line of the journal is missing');
    await store.clear();
    expect(await store.state()).toBeUndefined();
  });
});
