// The real Worker, as `npm start` runs it, in a process group of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { chatTurns, heldSummariser, SUMMARY } from './histories.ts';
import { modelServer, REPLIES } from './loopback.ts';

async function startWorker(state, summariserUrl) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('CONTEXTFOLD_'));
  const args = ['--import', 'tsx', 'scripts/start.ts', '--port', '0', '--state', state, '--no-build'];
  const child = spawn(process.execPath, args, {
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
    env: {
      ...Object.fromEntries(inherited),
      CONTEXTFOLD_KEYS: 'test-key',
      CONTEXTFOLD_SUMMARISER: 'openai',
      CONTEXTFOLD_SUMMARISER_URL: summariserUrl,
      CONTEXTFOLD_SUMMARISER_MODEL: 'small',
      CONTEXTFOLD_SUMMARISER_KEY: 'summariser-key',
    },
  });
  const exited = once(child, 'exit');
  async function kill() {
    if (child.exitCode === null && !child.signalCode) process.kill(-child.pid, 'SIGKILL');
    await exited;
  }
  onTestFinished(kill);
  const url = await new Promise((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => line.includes('ready on') && resolve(line.split(' ').at(-1)));
    exited.then(() => reject(new Error('the Worker did not start; try npm start')));
  });
  async function call(method, path, body, headers = {}) {
    const init = { method, headers: { 'x-contextfold-key': 'test-key', ...headers }, body: JSON.stringify(body) };
    return (await fetch(`${url}/v1/conversations/crash${path}`, init)).json();
  }
  return { call, kill };
}

test('killed during a summary, the Worker has every acknowledged message, closes the start and compacts again', async () => {
  const state = await mkdtemp(join(tmpdir(), 'contextfold-crash-'));
  onTestFinished(() => rm(state, { recursive: true }));
  const held = heldSummariser();
  const model = await modelServer((body, n) => (n === 1 ? held.summariser(body) : { body: REPLIES.openai(SUMMARY) }));

  const first = await startWorker(state, model.url);
  await first.call('POST', '/messages', { messages: chatTurns(30) });
  const doomed = first.call('POST', '/compact?budget=2000').catch(() => 'cut off');
  await held.started;
  expect(await first.call('POST', '/compact?budget=2000')).toMatchObject({ error: { code: 'busy' } });

  // The kill comes in the middle of a burst, so some appends are acknowledged and the fate of others is unknown.
  const send = (worker, i) => worker.call('POST', '/messages', chatTurns(1, 100 + i), { 'idempotency-key': `k${i}` });
  const acknowledged = new Map();
  await Promise.allSettled(
    Array.from({ length: 200 }, async (_, i) => {
      const { index } = await send(first, i);
      if (index !== undefined && acknowledged.set(i, index).size === 50) await first.kill();
    }),
  );
  expect(await doomed).toBe('cut off');
  expect(acknowledged.size).toBeGreaterThanOrEqual(50);

  const second = await startWorker(state, model.url);
  const { messages } = await second.call('GET', '');
  expect(messages.slice(0, 60)).toEqual(chatTurns(30));
  for (const [i, index] of acknowledged) expect(messages.slice(index, index + 2)).toEqual(chatTurns(1, 100 + i));
  expect((await second.call('GET', '/status')).compaction).toMatchObject({ abandoned: true });

  // A client sends them all again, and compactions race them.
  const resent = Promise.all(Array.from({ length: 200 }, (_, i) => send(second, i)));
  const outcomes = await Promise.all(Array.from({ length: 10 }, () => second.call('POST', '/compact?budget=2000')));
  expect(outcomes).toContainEqual(expect.objectContaining({ compacted: true, summary: SUMMARY }));
  for (const { error } of outcomes) expect([undefined, 'busy', 'changed']).toContain(error?.code);
  const placed = await resent;

  const { events } = await second.call('GET', '/log');
  const history = events.filter(({ type }) => type === 'message').map(({ message }) => message);
  expect(history).toHaveLength(460);
  for (const [i, { index }] of placed.entries()) expect(history.slice(index, index + 2)).toEqual(chatTurns(1, 100 + i));
  const ends = events.filter(({ type }) => type === 'compaction/end').map(({ outcome }) => outcome);
  expect(ends.slice(0, 2)).toEqual(['abandoned', 'committed']);
  expect(events.filter(({ type }) => type === 'compaction/start')).toHaveLength(ends.length);
  expect(model.requests[1].headers.authorization).toBe('Bearer summariser-key');
  await second.kill();
});
