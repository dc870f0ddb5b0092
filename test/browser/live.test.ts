// The page that shows a running agent, behind `wrap` and behind a server that answers as it does.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { bearerAuth } from 'hono/bearer-auth';
import { expect, inject, it, onTestFinished, vi } from 'vitest';
import { siteRoutes } from '../../src/cli/server/site.ts';
import { compact, countRequest } from '../../src/index.ts';
import { whole } from '../../src/replay/wording.ts';
import { sampleConversation } from '../../web/playground/sample.ts';
import { startProvider } from '../adapters/provider/server.ts';
import { answerWith } from '../worker/stats-traffic.ts';
import { useBrowser } from './browser.ts';
import { listed, row, shown } from './playground-page.ts';

const open = useBrowser();
const sample = sampleConversation();
const TOKEN = 'the-token';

async function startAgent() {
  const conversations = new Map();
  const run = { client: 'An agent', bill: 'Nothing yet.', warnings: [] };
  let version = 0;
  const app = new Hono()
    .on('GET', ['/live/run', '/live/conversations/*'], bearerAuth({ token: TOKEN }))
    .get('/live/run', (c) => c.json({ ...run, conversations: [...conversations.values()].map(({ entry }) => entry) }))
    .get('/live/conversations/:id', (c) => c.json(conversations.get(c.req.param('id')).data))
    .route('/', siteRoutes());
  const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);

  /** Sends the first `count` messages of the sample. */
  function send(id, count, more = {}) {
    const request = { ...sample, messages: sample.messages.slice(0, count) };
    const { body, report } = compact(request, { budget: 12_000 });
    const entry = { id, version: ++version, title: `Task ${id}`, model: sample.model, messages: count, updatedAt: 0 };
    const data = { request, sent: body, report, ...more };
    conversations.set(id, { entry, data });
    return data;
  }
  return { url: `http://127.0.0.1:${server.address().port}/live/#`, run, send, stop };
}

it('shows what the provider received, at the address that wrap prints', async () => {
  const provider = await startProvider();
  provider.reset({ answer: answerWith() });
  const home = mkdtempSync(join(tmpdir(), 'contextfold-live-'));
  // The client sends one request, and runs until its input ends. wrap also starts it without the task, to ask it things.
  const client = `#!${process.execPath}
    if (!process.argv.includes('the task')) process.exit();
    fetch(process.env.ANTHROPIC_BASE_URL + '/v1/messages', { method: 'POST', body: ${JSON.stringify(JSON.stringify(sample))} })
      .then((response) => response.text());
    process.stdin.resume();`;
  writeFileSync(join(home, 'claude'), client, { mode: 0o755 });
  const env = { HOME: home, PATH: home, ANTHROPIC_BASE_URL: provider.url };
  const wrap = spawn(process.execPath, [resolve('dist/cli/main.js'), 'wrap', '--budget=12k', 'claude', 'the task'], {
    cwd: home,
    env,
  });
  const exited = once(wrap, 'exit');
  onTestFinished(async () => {
    wrap.stdin.end();
    await exited;
    provider.close();
    // The proxy's process may still be saving its last record.
    await vi.waitFor(() => rmSync(home, { recursive: true }), 5000);
  });
  let printed = '';
  wrap.stderr.on('data', (chunk) => (printed += chunk));
  await expect.poll(() => printed).toMatch(/\/live\/#\w+\s/);

  const page = await open(/http:\S+\/live\/#\w+/.exec(printed)[0]);
  await expect.poll(() => listed(page)).toHaveLength(sample.messages.length);
  // A request for a summary ends on its instruction.
  const lastBlock = ({ messages }) => messages.at(-1).content.at(-1);
  const received = provider.seen
    .map(({ text }) => JSON.parse(text))
    .find((body) => lastBlock(body).tool_use_id === lastBlock(sample).tool_use_id);
  expect(await page.textContent('#after')).toBe(whole(countRequest(received).total));
  await shown(page, '#bill').toMatch(/1 request.*\$/);
  expect(await page.locator('[data-fate="removed"]').count()).toBeGreaterThan(50);
  await page.check('#request-tab');
  await expect.poll(() => page.locator('#request li').count()).toBe(received.messages.length + 2);
  expect(await page.textContent('#request li:last-child button')).toBe(`m${sample.messages.length - 1}`);
  wrap.stdin.end();
  await shown(page, '#status').toContain('has ended');
});

it('follows a conversation through a cut, and keeps it on show when the agent ends', async () => {
  const agent = await startAgent();
  const page = await open(agent.url + TOKEN);
  await shown(page, '#status').toBe('Waiting for the first request from An agent.');
  agent.send('a', 3);
  await expect.poll(() => listed(page)).toEqual([2, 1, 0]);
  expect([await page.textContent('#cut'), await page.isVisible('#summary')]).toEqual(['None', false]);

  Object.assign(agent.run, { bill: '$1.20 so far.', warnings: ['A summary failed.'] });
  const { sent, report } = agent.send('a', 61, { summary: 'Tax is <b>rounded</b>.' });
  await shown(page, '#after').toBe(whole(report.tokensAfter));
  expect(await page.locator('#bill, #warnings, #cut, #summary:visible').allTextContents()).toEqual([
    '$1.20 so far.',
    'A summary failed.',
    `m${report.cuts.at(-1) - 1}`,
    'Tax is <b>rounded</b>.',
  ]);
  const gone = report.edits.find(({ action, message }) => action === 'removed' && !report.sources.includes(message));
  expect(await row(page, gone.message).locator('.verdict').textContent()).toContain(gone.reason);
  expect(await page.locator('.pin, #pin-line:visible').count()).toBe(0);

  agent.stop();
  await shown(page, '#status').toContain('has ended');
  await page.check('#request-tab');
  await expect.poll(() => page.locator('#request li').count()).toBe(sent.messages.length + 2);
});

it('keeps what the user has opened, searched for and picked when a request arrives', async () => {
  const agent = await startAgent();
  agent.send('a', 5);
  const page = await open(agent.url + TOKEN);
  await row(page, 0).locator('summary').click();
  await page.fill('#search', 'assistant');
  await expect.poll(() => listed(page)).toEqual([3, 1]);
  agent.send('a', 7);
  await expect.poll(() => listed(page)).toEqual([5, 3, 1]);
  await page.fill('#search', '');
  await page.waitForSelector('.message details[open] pre');

  agent.send('b', 1);
  await page.selectOption('#choice', 'Task b (1 message)');
  await expect.poll(() => listed(page)).toEqual([0]);
  agent.send('a', 9);
  await shown(page, '#choice option').toBe('Task a (9 messages)');
  expect(await page.textContent('#title')).toBe('Task b');
});

it('marks the messages that Contextfold added', async () => {
  const agent = await startAgent();
  const data = agent.send('a', 1);
  const lookUp = [
    { role: 'assistant', content: [{ type: 'tool_use', id: 'r', name: 'look_up', input: { query: 'tax' } }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'r', content: 'A passage that was found' }] },
  ];
  data.sent = { ...data.request, messages: [...data.request.messages, ...lookUp] };
  data.report = { ...data.report, sources: [0, -1, -1] };
  const page = await open(agent.url + TOKEN);
  await page.check('#request-tab');
  await shown(page, '#request li:last-child h3').toBe('look_up, added by Contextfold');
  expect(await page.locator('#request mark').allTextContents()).toEqual([
    expect.stringContaining('tax'),
    'A passage that was found',
  ]);
});

it('says what is wrong with an address that has no token, or no agent behind it', async () => {
  const agent = await startAgent();
  agent.send('a', 3);
  const page = await open(agent.url);
  await shown(page, '#error').toContain('lacks the running agent’s token');
  expect(await page.isVisible('#reader')).toBe(false);
  await page.evaluate((token) => location.replace(`#${token}`), TOKEN);
  await expect.poll(() => listed(page)).toHaveLength(3);
  expect(await page.isVisible('#error')).toBe(false);

  await page.goto(new URL('live/', inject('site')).href);
  await shown(page, '#error').toContain('runs under contextfold wrap');
});

it('fits a phone', async () => {
  const agent = await startAgent();
  for (const id of ['a', 'with a very long title, '.repeat(5)]) agent.send(id, 61, { summary: 'x'.repeat(200) });
  const page = await open(agent.url + TOKEN, { viewport: { width: 340, height: 700 } });
  await page.waitForSelector('.message');
  expect(await page.$$eval('html, .card', (boxes) => boxes.some((box) => box.scrollWidth > box.clientWidth))).toBe(
    false,
  );
});
