import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, inject, it } from 'vitest';
import { compact } from '../../src/index.ts';
import { replay } from '../../src/replay/replay.ts';
import { share, whole } from '../../src/replay/wording.ts';
import { sampleConversation } from '../../web/playground/sample.ts';
import { jsonLines } from '../input/read-text.ts';
import { useBrowser } from './browser.ts';
import { serveScripts } from './static-site.ts';

const open = useBrowser();
const sample = sampleConversation();
const greeting = [{ role: 'user', content: 'Hello' }];

const settled = (page) => page.waitForFunction(() => !document.querySelector('[aria-busy="true"]'));
const shown = (page, selector) => expect.poll(() => page.textContent(selector));
const row = (page, index) => page.locator('.message', { has: page.getByText(`m${index}`, { exact: true }) });
const choose = (page, name, content) =>
  page.setInputFiles('#file', { name, mimeType: 'text/plain', buffer: Buffer.from(content) });

async function playground(options?) {
  const page = await open(inject('site'), options);
  await settled(page);
  return page;
}

async function setBudget(page, budget) {
  await page.fill('#budget', String(budget));
  await settled(page);
}

async function downloaded(page) {
  const [download] = await Promise.all([page.waitForEvent('download'), page.click('#download')]);
  return readFileSync(await download.path(), 'utf8');
}

it("shows the library's figures for the sample, with several cuts, at the prices set", async () => {
  const page = await playground();
  const budget = Number(await page.inputValue('#budget'));
  const { report } = compact(sample, { budget });
  expect(report.cuts.length).toBeGreaterThan(2);
  expect(await page.textContent('#after')).toBe(whole(report.tokensAfter));
  expect(await page.textContent('#cuts')).toBe(whole(report.cuts.length));
  expect(await page.locator('[data-fate="removed"]').count()).toBe(
    sample.messages.length - report.sources.filter((source) => source >= 0).length,
  );
  const ledger = report.edits.find((edit) => edit.pass === 'ledger');
  expect(await row(page, ledger.message).textContent()).toContain(`plus ${whole(-ledger.tokensSaved)} of notes`);
  const after = await page.locator('#breakdown td:last-child').allTextContents();
  expect(after.reduce((sum, cell) => sum + Number(cell.replaceAll(',', '')), 0)).toBe(report.tokensAfter);

  await page.fill('#read-price', '0.5');
  const { totals, steps } = replay(sample, { budget, modelInfo: { cacheRead: 0.5, cacheWrite: 1.25 } });
  await shown(page, '#bill').toBe(share(totals.billAfter, totals.billBefore));
  expect((await page.getAttribute('#bill-chart .folded polyline', 'points')).split(' ')).toHaveLength(steps.length);
});

it('works by keyboard: the slider, the filters, an original and a pin', async () => {
  const page = await playground();
  await page.focus('#slider');
  await page.keyboard.press('Home');
  await shown(page, '#floor').toMatch(/It does not fit/);
  for (let presses = 0; presses < 14; presses++) await page.keyboard.press('ArrowRight');
  await settled(page);
  const budget = Number(await page.inputValue('#budget'));
  expect(await page.textContent('#after')).toBe(whole(compact(sample, { budget }).report.tokensAfter));
  expect(await page.isVisible('#floor')).toBe(false);

  await page.focus('#race');
  for (const key of ['Tab', 'ArrowLeft']) await page.keyboard.press(key);
  expect(await page.locator('.message:not([data-fate="removed"])').count()).toBe(0);
  await page.keyboard.press('ArrowRight');

  await row(page, 6).locator('summary').press('Enter');
  await shown(page, '.detail pre').toBe(sample.messages[6].content[0].content);
  expect(await row(page, 6).getAttribute('data-fate')).toBe('removed');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Space');
  await settled(page);
  expect(await row(page, 6).getAttribute('data-fate')).toBe('kept');
  expect(await page.evaluate(() => [document.activeElement.ariaLabel, document.activeElement.ariaPressed])).toEqual([
    'Pin message 6',
    'true',
  ]);
  expect(JSON.parse(await downloaded(page))).toEqual(compact(sample, { budget, pins: [6] }).body);
});

it('reads a gzipped file, and downloads it compacted with its large integers and key order', async () => {
  const page = await playground();
  const fields = '{"seed":9007199254740993,"9":1.0,"1":2,';
  await choose(page, 'mine.json.gz', gzipSync(`\ufeff${fields}${JSON.stringify(sample).slice(1)}`));
  await shown(page, '#name').toBe('mine.json.gz');
  await setBudget(page, 9000);
  expect(await downloaded(page)).toBe(`${fields}${JSON.stringify(compact(sample, { budget: 9000 }).body).slice(1)}\n`);
});

it('takes a dropped log, a paste onto the page, and a choice among several requests', async () => {
  const page = await playground();
  const log = jsonLines([{ type: 'user', uuid: 'u', parentUuid: null, message: greeting[0] }]);
  await page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], 'session.jsonl'));
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
  }, log);
  await shown(page, '#about').toMatch(/^Claude Code log · 1 message/);

  await page.evaluate(
    (text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text/plain', text);
      document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    },
    jsonLines([{ messages: greeting }, sample]),
  );
  await page.selectOption('#choice', 'Conversation 2');
  await shown(page, '#about').toContain(`${sample.messages.length} messages`);
});

it('names the cause and the line of a bad paste, and loses neither it nor the open conversation', async () => {
  const page = await playground();
  await page.click('#paste');
  await page.fill('#pasted', '[\n{"role": "user" "content": "Hi"}]');
  await page.click('#paste-load');
  await shown(page, '#paste-error').toContain('line 2, column 17: expected a comma');
  expect(await page.inputValue('#pasted')).toContain('"Hi"');
  await page.keyboard.press('Escape');
  expect(JSON.parse(await downloaded(page)).model).toBe(sample.model);
});

it('shows markup as text, and sends nothing anywhere', async () => {
  const page = await playground();
  const requests = [];
  page.context().on('request', (request) => requests.push(request.url()));
  const markup = '<img src="/leak" class="injected"><b class="injected">bold</b>';
  await choose(
    page,
    `${markup.replaceAll('/', '')}.json`,
    JSON.stringify({ model: markup, messages: [{ role: 'user', content: markup }] }),
  );
  await shown(page, '#about').toContain(markup);
  await row(page, 0).locator('summary').click();
  await shown(page, '.detail pre').toBe(markup);
  expect(await page.locator('.injected').count()).toBe(0);
  expect(requests).toEqual([]);
});

it('is served with a policy that refuses connections, from the page and from its worker', async () => {
  const page = await playground();
  const elsewhere = await serveScripts({}, { 'access-control-allow-origin': '*' });
  const tryFetch = (url) =>
    fetch(url).then(
      () => 'sent',
      () => 'refused',
    );
  expect(await tryFetch(elsewhere)).toBe('sent');
  expect(await page.evaluate(tryFetch, elsewhere)).toBe('refused');
  expect(await page.workers()[0].evaluate(tryFetch, elsewhere)).toBe('refused');
});

it('races the engines, which agree', async () => {
  const page = await playground();
  await page.click('#race');
  await shown(page, '#race-result').toContain('Both engines gave the same answers');
  expect(await page.locator('#race-result tbody td:last-child').allTextContents()).toEqual(
    Array(3).fill(expect.stringMatching(/^\d+\.\d×$/)),
  );
});

it('collapses a drag over 1,000 messages into a few jobs, and draws a page of rows at a time', async () => {
  const page = await playground();
  const long = sampleConversation(90);
  expect(long.messages.length).toBeGreaterThan(1000);
  await choose(page, 'long.json', JSON.stringify(long));
  await shown(page, '#name').toBe('long.json');
  await settled(page);

  await page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    globalThis.jobs = [];
    Worker.prototype.postMessage = function (call) {
      globalThis.jobs.push(call.name);
      postMessage.call(this, call);
    };
    const slider = document.querySelector('#slider');
    for (let moves = 0; moves < 12; moves++) {
      slider.stepDown();
      slider.dispatchEvent(new Event('input'));
    }
  });
  await settled(page);
  const budget = Number(await page.inputValue('#budget'));
  expect(await page.evaluate(() => globalThis.jobs)).toEqual(['compact', 'compact', 'replay']);
  expect(await page.textContent('#after')).toBe(whole(compact(long, { budget }).report.tokensAfter));
  expect(await page.locator('.message').count()).toBe(200);
  await page.click('#more');
  expect(await page.locator('.message').count()).toBe(400);
});

it('fits a phone, and follows the colour scheme', async () => {
  const page = await playground({ viewport: { width: 340, height: 700 } });
  await page.click('#race');
  await page.waitForSelector('#race-result table');
  await row(page, 6).locator('summary').click();
  await page.waitForSelector('.detail pre');
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(340);
  expect(
    await page.$$eval('.card', (cards) => cards.filter((card) => card.scrollWidth > card.clientWidth).length),
  ).toBe(0);
  expect(await page.isVisible('#more')).toBe(false);
  const red = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  expect(await red()).toBeGreaterThan(200);
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await red()).toBeLessThan(50);
});
