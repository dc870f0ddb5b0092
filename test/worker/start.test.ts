import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, expect, test, vi } from 'vitest';
import { compact } from '../../src/index.ts';
import { upstreamsAt } from '../adapters/provider/server.ts';

const state = mkdtempSync(join(tmpdir(), 'contextfold-state-'));
const env = {
  ...process.env,
  ...upstreamsAt(''),
  CONTEXTFOLD_KEYS: '',
  CONTEXTFOLD_CORS_ORIGINS: 'http://localhost:5173',
};
const start = (...args) =>
  spawn(process.execPath, ['--import', 'tsx', 'scripts/start.ts', '--no-build', ...args], { env });

const child = start('--port', '0', '--state', state);
const url = await new Promise((resolve, reject) => {
  child.stdout.on('data', (chunk) => String(chunk).replace(/(?<=ready on )\S+/, resolve));
  child.on('exit', async () => reject(new Error(await text(child.stderr))));
});
afterAll(() => {
  child.kill();
  rmSync(state, { recursive: true, force: true });
});

const sample = readFileSync('examples/conversation.json', 'utf8');

/** `fetch` does not let a caller set Host. */
async function statusWith(headers) {
  const [response] = await once(request(`${url}/v1/count`, { method: 'POST', headers }).end(sample), 'response');
  return response.resume().statusCode;
}

test('it serves the endpoint and the playground on loopback, with no key', async () => {
  const response = await fetch(`${url}/v1/compact?budget=2000`, { method: 'POST', body: sample });
  expect((await response.json()).body).toEqual(compact(JSON.parse(sample), { budget: 2000 }).body);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(await (await fetch(url)).text()).toContain('<title>');
});

test.each([
  ['a page of its own', { origin: url }, 200],
  ['a listed origin', { origin: 'http://localhost:5173', 'sec-fetch-site': 'cross-site' }, 200],
  ['the name localhost', { host: 'localhost:8787' }, 200],
  ["another site's form", { origin: 'https://site.example' }, 401],
  ['a sandboxed frame', { origin: 'null' }, 401],
  ['a page on another local port', { origin: 'http://127.0.0.1:3000' }, 401],
  ["another site's image", { 'sec-fetch-site': 'cross-site' }, 401],
  ['a rebound name', { host: 'site.example:8787', origin: 'http://site.example:8787' }, 401],
  ['a name that only starts as a local one', { host: 'localhost.site.example' }, 401],
])('without a key: %s', async (_, headers, status) => {
  expect(await statusWith(headers)).toBe(status);
});

test('it takes a burst of several hundred requests', async () => {
  expect(new Set(await Promise.all(Array.from({ length: 400 }, () => statusWith({}))))).toEqual(new Set([200]));
});

test('a refusal that leaves the body unread still arrives, and costs no later request its connection', async () => {
  for (const size of [...Array(20).fill(2 ** 17), 21 * 2 ** 20]) {
    const refused = await fetch(`${url}/v1/compact${size < 2 ** 20 ? '?budget=0' : ''}`, {
      method: 'POST',
      body: ' '.repeat(size),
    });
    expect((await refused.json()).error.code).toBe(size < 2 ** 20 ? 'invalid_option' : 'too_large');
    expect((await (await fetch(`${url}/v1/count`, { method: 'POST', body: sample })).json()).format).toBe('anthropic');
  }
});

test('a length over the limit is refused though the body never comes', async () => {
  const pending = request(`${url}/v1/compact`, { method: 'POST', headers: { 'content-length': 2 ** 30 } });
  pending.on('error', () => {}).write('{');
  const [response] = await once(pending, 'response');
  pending.destroy();
  expect(response.statusCode).toBe(413);
});

test('conversations are kept in the state directory', async () => {
  const body = JSON.stringify({ messages: [{ role: 'user', content: 'Hello' }] });
  await fetch(`${url}/v1/conversations/kept/messages`, { method: 'POST', body });
  expect(readdirSync(state, { recursive: true }).some((name) => /[\da-f]{64}\.sqlite$/.test(name))).toBe(true);
});

test('a port that is taken is named, with no stack trace', async () => {
  const second = start('--port', new URL(url).port, '--state', state);
  const [printed, [code]] = await Promise.all([text(second.stderr), once(second, 'exit')]);
  expect([code, printed.trim()]).toEqual([1, expect.stringMatching(/^Contextfold could not start: .*in use.*$/)]);
});

test('it stops when told to, and leaves nothing listening', async () => {
  child.kill('SIGTERM');
  await once(child, 'exit');
  await vi.waitFor(() => expect(fetch(`${url}/health`)).rejects.toThrow(), 5000);
});
