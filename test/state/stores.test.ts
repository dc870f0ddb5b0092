import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createKeyv } from '@keyv/redis';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { compactingFetch } from '../../src/adapters/fetch.ts';
import { stateIn } from '../../src/cli/server/state-files.ts';
import { RECORD_LIFETIME_MS } from '../../src/state/store.ts';
import { instance, localProvider, requestOf, untilCuts } from '../adapters/remembering.ts';

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

function scratch() {
  const directory = mkdtempSync(join(tmpdir(), 'contextfold-state-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** Each request goes to a new instance, so that only the store can bring the summaries to their cuts. */
async function expectShared(stateOf) {
  const provider = localProvider();
  const length = await untilCuts(2, (length) => instance(provider, { state: stateOf(length) })(requestOf(length)));
  expect([provider.questions.length, provider.shown()]).toEqual([2, 2]);
  return length;
}

async function startRedis() {
  const socket = join(scratch(), 'redis.sock');
  const server = spawn('redis-server', ['--port', '0', '--unixsocket', socket, '--save', '']);
  onTestFinished(() => void server.kill('SIGKILL'));
  await once(server, 'spawn');
  await expect.poll(() => statSync(socket).isSocket(), { timeout: 20_000 }).toBe(true);
  return { server, socket };
}

test('instances share records through Keyv on Redis, where they expire, and go on when it hangs', async () => {
  const { server, socket } = await startRedis();
  const stores = [0, 1].map(() => createKeyv({ socket: { path: socket } }));
  const clients = await Promise.all(stores.map(({ store }) => store.getClient()));
  onTestFinished(() => clients.forEach((client) => void client.destroy()));
  const length = await expectShared((length) => stores[(length >> 1) % 2]);
  const lifetimes = await Promise.all((await clients[0].keys('*')).map((key) => clients[0].pTTL(key)));
  expect(new Set(lifetimes.map((ms) => Math.round(ms / 86_400_000)))).toEqual(new Set([7]));

  const provider = localProvider();
  const post = instance(provider, { state: stores[0] });
  await post(requestOf(length + 2));
  vi.spyOn(console, 'warn').mockImplementation(() => {});
  server.kill('SIGSTOP');
  await post(requestOf(length + 4));
  expect(provider.shown()).toBe(2);
}, 60_000);

test('on disk, records are private, and those that have expired are deleted at the next start', async () => {
  const directory = join(scratch(), 'records');
  await expectShared(() => stateIn(directory));
  const files = readdirSync(directory).map((name) => join(directory, name));
  const modes = [directory, ...files].map((path) => statSync(path).mode & 0o777);
  expect(modes).toEqual([0o700, ...files.map(() => 0o600)]);

  const past = new Date(Date.now() - RECORD_LIFETIME_MS - 1000);
  writeFileSync(join(directory, 'notes.txt'), 'mine');
  for (const file of [...files.slice(1), join(directory, 'notes.txt')]) utimesSync(file, past, past);
  stateIn(directory);
  await expect
    .poll(() => readdirSync(directory).map((name) => join(directory, name)))
    .toEqual([files[0], join(directory, 'notes.txt')]);
});

test('a record that has expired is not used, in a store that keeps it for ever', async () => {
  const state = new Map();
  const length = await expectShared(() => state);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + RECORD_LIFETIME_MS });
  const provider = localProvider();
  await instance(provider, { state })(requestOf(length));
  expect(provider.shown()).toBe(0);
});

const fail = () => {
  throw new Error('no connection to redis://user:secret@host');
};
const storeOf = (method) => ({ get: method, set: method, delete: method });

test.each([
  ['throws', storeOf(fail), 1],
  ['rejects', storeOf(async () => fail()), 1],
  ['cannot be written', { ...storeOf(() => null), set: async () => fail() }, 1],
  ['holds other text', storeOf(() => '{"entries": ['), 0],
  ['holds other values', storeOf(() => ({ entries: 5 })), 0],
])('with a store that %s, an instance goes on from memory', async (_, state, warnings) => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  const provider = localProvider();
  const post = instance(provider, { state });
  await untilCuts(2, (length) => post(requestOf(length)));
  expect([provider.questions.length, provider.shown(), warn.mock.calls.length]).toEqual([2, 2, warnings]);
  expect(String(warn.mock.calls)).not.toContain('secret');
});

test('a store that hangs is waited for once, and again when it has answered in time', async () => {
  vi.spyOn(console, 'warn').mockImplementation(() => {});
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  let hangs = true;
  const provider = localProvider();
  const post = instance(provider, { state: storeOf(() => hangs && new Promise(() => {})), waitUntil: undefined });
  async function expectToWait(length) {
    const before = provider.replies.length;
    const posted = post(requestOf(length));
    await vi.advanceTimersByTimeAsync(900);
    expect(provider.replies).toHaveLength(before);
    await vi.advanceTimersByTimeAsync(100);
    await posted;
  }
  await expectToWait(1);
  // No timer fires from here on, so a request that waited for the store would never end.
  await untilCuts(2, (length) => post(requestOf(length)));
  expect(provider.shown()).toBeGreaterThan(0);
  await vi.advanceTimersByTimeAsync(60_000);
  hangs = false;
  await post(requestOf(1));
  hangs = true;
  await expectToWait(1);
});

test('a store that reads at once and hangs when it is written to is waited for once', async () => {
  vi.spyOn(console, 'warn').mockImplementation(() => {});
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const provider = localProvider();
  const state = { ...storeOf(() => {}), set: () => new Promise(() => {}) };
  const post = instance(provider, { state, waitUntil: undefined });
  const posted = post(requestOf(1));
  await vi.waitUntil(() => provider.replies.length);
  await vi.advanceTimersByTimeAsync(2000);
  await posted;
  // No timer fires from here on, so a request that waited for the store would never end.
  await untilCuts(2, (length) => post(requestOf(length)));
  expect(provider.shown()).toBeGreaterThan(0);
});

test('an instance that cannot read a record does not write over it', async () => {
  vi.spyOn(console, 'warn').mockImplementation(() => {});
  const [provider, state] = [localProvider(), new Map()];
  const post = instance(provider, { state });
  const cut = await untilCuts(1, (length) => post(requestOf(length)));
  await instance(provider, { state: { ...storeOf(fail), set: state.set.bind(state) } })(requestOf(cut));
  await instance(provider, { state })(requestOf(cut + 2));
  expect(provider.shown()).toBe(1);
});

test('time in which the process is busy is not blamed on the store', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  async function get() {
    await null;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
  await instance(localProvider(), { state: { ...storeOf(() => {}), get }, summarise: false })(requestOf(1));
  expect(warn).not.toHaveBeenCalled();
});

test('something that is no store is refused when the adapter is made', () => {
  expect(() => compactingFetch({ state: new Set() })).toThrow(/state.*get, set and delete/);
});
