// The stats page, as `contextfold serve` and the Worker serve it.
import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, inject, test } from 'vitest';
import { statsIn } from '../../src/cli/server/stats-files.ts';
import { dollars } from '../../src/replay/wording.ts';
import { dayOf, sumOf } from '../../src/worker/stats/figures.ts';
import { startProvider, upstreamsAt } from '../adapters/provider/server.ts';
import { startServer } from '../cli/start-server.ts';
import { answerWith, ask, longRequest, statsAt } from '../worker/stats-traffic.ts';
import { useBrowser } from './browser.ts';

const open = useBrowser();
const state = mkdtempSync(join(tmpdir(), 'contextfold-stats-'));
const provider = await startProvider();
provider.answer = answerWith();
const keys = {
  CONTEXTFOLD_KEYS: 'live',
  CONTEXTFOLD_NAMED_KEYS: 'web=past ci=mixed admin=root',
  CONTEXTFOLD_OPERATORS: 'admin',
};
const server = await startServer(state, { vars: { ...upstreamsAt(provider.url), ...keys } });
const keyless = await startServer(join(state, 'keyless'), { vars: upstreamsAt(provider.url) });
afterAll(async () => {
  await Promise.all([server.stop(), keyless.stop()]);
  provider.close();
  rmSync(state, { recursive: true });
});

const past = [
  [-20, 'claude-sonnet-5-5', { requests: 100, cuts: 4, inputTokens: 1e6, dollars: 3, estimatedDollars: 8 }],
  [-2, 'gpt-5.5', { requests: 50, cuts: 2, inputTokens: 1e6, dollars: 2, estimatedDollars: 1.5 }],
  [-1, '<img src=x>', { requests: 5, withoutPrice: 5, inputTokens: 4000, estimatedInputTokens: 10_000 }],
  [0, 'gpt-5.5', { requests: 7, cuts: 1, inputTokens: 1e5, dollars: 4, estimatedDollars: 1 }, true],
];
for (const [days, model, figures, observed = false] of past) {
  const caller = createHash('sha256').update('past').digest('hex');
  const row = { day: dayOf(Date.now(), days), model, observed, ...sumOf([figures]) };
  await statsIn(join(state, 'stats')).add(caller, row);
}

async function signIn(page, key) {
  await page.getByLabel('Your Contextfold key').fill(key);
  await page.getByRole('button', { name: 'Show stats' }).click();
}

async function openAs(key, options = {}) {
  const page = await open(`${server.url}/stats`, options);
  await signIn(page, key);
  return page;
}

const totals = (page) => expect.poll(async () => (await page.locator('#totals :is(dt, b)').allInnerTexts()).join(' '));

test('the Worker serves the page, and lets it ask for the figures', async () => {
  const page = await open(`${inject('site')}/stats/`);
  await page.getByText('No requests in this period').waitFor();
  expect(await page.locator('#sign-in, #report').filter({ visible: true }).count()).toBe(0);
});

test('a wrong key is named, and the right one shows what the provider billed, also after a reload', async () => {
  await ask(server.url, { key: 'live' });
  const { compacted } = await statsAt(server.url, 'live');
  const page = await openAs('wrong');
  await expect.poll(() => page.getByRole('alert').innerText()).toContain('is not known');
  await signIn(page, ' live ');
  await totals(page).toContain(`Bill ${dollars(compacted.dollars)} Without Contextfold`);
  await page.reload();
  await totals(page).toContain('Requests 1 Cache hits 90%');
  await ask(server.url, { key: 'live' });
  await page.getByRole('button', { name: 'Refresh' }).click();
  await totals(page).toContain('Requests 2');
});

test('the charts cover every day, and the table shows a name as text', async () => {
  const page = await openAs('past');
  await totals(page).toContain('Bill $5.00 Without Contextfold $9.50 Saved $4.50 Requests 155');
  const bill = page.getByRole('slider', { name: 'Bill so far' });
  expect(await bill.getAttribute('aria-valuemax')).toBe('20');
  expect(await bill.getAttribute('aria-valuetext')).toMatch(/estimated \$9\.50; With Contextfold \$5\.00$/);
  await bill.press('Home');
  expect(await bill.getAttribute('aria-valuetext')).toMatch(/estimated \$8\.00; With Contextfold \$3\.00$/);
  expect(await page.locator('td:nth-child(2)').allInnerTexts()).toEqual([
    '<img src=x>',
    'gpt-5.5',
    'claude-sonnet-5-5',
  ]);
});

test('a loss is called one, a model with no price is shown in tokens, and observed requests stand apart', async () => {
  const page = await openAs('past');
  await page.getByLabel('Model', { exact: true }).selectOption('<img src=x>');
  await totals(page).toContain('Input tokens 4K Without Contextfold 10K Saved 6K');
  await page.getByLabel('Model', { exact: true }).selectOption('');
  await page.getByLabel('Period').selectOption('7');
  await totals(page).toContain('Bill $2.00 Without Contextfold $1.50 Cost more $0.50');
  await page.getByRole('combobox', { name: 'Requests' }).selectOption('observed');
  await totals(page).toContain('Bill $4.00 With Contextfold $1.00 Would save $3.00 Requests 7');
});

test("another key takes the first one's figures off the page", async () => {
  const page = await openAs('past');
  await totals(page).toContain('Requests 155');
  await page.getByRole('button', { name: 'Use another key' }).click();
  await signIn(page, 'wrong');
  await page.locator('#report').waitFor({ state: 'hidden' });
});

test('the empty page gives addresses that work, and a key that hides the stats can be forgotten', async () => {
  const page = await open(`${keyless.url}/stats/`);
  await page.getByText('No requests in this period').waitFor();
  const addresses = await page.locator('#addresses code').allInnerTexts();
  expect(addresses).toEqual(['anthropic', 'openai/v1', 'gemini'].map((path) => `${keyless.url}/${path}`));
  await fetch(`${addresses[0]}/v1/messages`, { method: 'POST', body: JSON.stringify(longRequest()) });
  await page.getByRole('button', { name: 'Refresh' }).click();
  await totals(page).toContain('Requests 1');

  await page.getByRole('button', { name: 'Use a key' }).click();
  await page.getByRole('button', { name: 'Cancel' }).click();
  expect(await page.locator('#sign-in').isVisible()).toBe(false);
  await page.getByRole('button', { name: 'Use a key' }).click();
  await signIn(page, 'any text');
  await page.reload();
  await page.getByText('Only requests that were sent with your key').waitFor();
  await page.getByRole('button', { name: 'Forget the key' }).click();
  await page.locator('#report').waitFor();
  await totals(page).toContain('Requests 1');
});

test('a refused request and a stream that did not ask for usage are each named for what they are', async () => {
  provider.answer = (response) => response.writeHead(429).end('{}');
  await ask(server.url, { key: 'mixed' });
  provider.answer = (response) =>
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end('data: [DONE]\n\n');
  const body = JSON.stringify({ model: 'gpt-5.5', stream: true, messages: [{ role: 'user', content: 'Hello' }] });
  const init = { method: 'POST', headers: { 'x-contextfold-key': 'mixed' }, body };
  await (await fetch(`${server.url}/openai/v1/chat/completions`, init)).text();
  provider.answer = answerWith();
  const page = await openAs('mixed');
  await expect
    .poll(() => page.locator('#caveats li').allInnerTexts())
    .toEqual([expect.stringContaining('refused 1 request'), expect.stringMatching(/1 stream .*include_usage/)]);
});

test('an operator sees every caller, and can pick one', async () => {
  const page = await openAs('root');
  await expect.poll(() => page.locator('td[data-heading=Caller]').allInnerTexts()).toContain('ci');
  await page.getByLabel('Caller').selectOption('web');
  await totals(page).toContain('Bill $5.00 Without Contextfold $9.50 Saved $4.50 Requests 155');
});

test.each([320, 375, 768, 1100])('at %i px, no figure is off the screen', async (width) => {
  const page = await openAs('root', { viewport: { width, height: 740 } });
  await totals(page).toContain('Bill');
  const edges = await page
    .locator('td')
    .evaluateAll((cells) => cells.map((cell) => cell.getBoundingClientRect().right));
  expect(edges.length).toBeGreaterThan(20);
  expect(Math.max(...edges, await page.evaluate(() => document.documentElement.scrollWidth))).toBeLessThanOrEqual(
    width,
  );
});
