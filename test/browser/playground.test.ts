// The playground's figures and controls.
import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { countRequest } from '../../src/index.ts';
import { dollars, share, whole } from '../../src/replay/wording.ts';
import { sampleConversation } from '../../web/playground/sample.ts';
import { jsonLines } from '../input/read-text.ts';
import { isFirefox } from './browser.ts';
import {
  budgetOf,
  chatOf,
  choose,
  downloaded,
  lastOf,
  replayOf,
  row,
  setBudget,
  settled,
  shown,
  type,
  usePlayground,
} from './playground-page.ts';
import { serveScripts } from './static-site.ts';

const playground = usePlayground();
const sample = sampleConversation();

it("explains its terms, and shows the library's figures for the sample, with several cuts", async () => {
  const page = await playground();
  expect(await page.locator('.alert:visible').count()).toBe(0);
  await page.click('#glossary summary');
  expect(await page.locator('#glossary dt:visible').allTextContents()).toEqual(['Cut', 'Notes', 'Salience', 'Recall']);
  const { report } = lastOf(sample, { budget: await budgetOf(page) });
  const { cuts } = replayOf(sample, { budget: await budgetOf(page) }).totals;
  expect(cuts).toBeGreaterThan(2);
  expect(await page.textContent('#after')).toBe(whole(report.tokensAfter));
  expect(await page.textContent('.chart .folded b')).toBe(whole(report.tokensAfter));
  expect(await page.textContent('#cuts')).toBe(whole(cuts));
  expect(await page.locator('[data-fate="removed"]').count()).toBe(
    sample.messages.filter(
      (_, i) => i <= Math.max(...report.sources) && ![...report.sources, ...report.recalled].includes(i),
    ).length,
  );
  const ledger = report.edits.find((edit) => edit.pass === 'ledger');
  const added = report.edits.filter(({ message, action }) => message === ledger.message && action === 'added');
  const tokens = added.reduce((sum, edit) => sum - edit.tokensSaved, 0);
  expect(await row(page, ledger.message).textContent()).toContain(`plus ${whole(tokens)} added`);
});

/** The sample as Claude Code would have logged it, with a pause of two hours before every fortieth message. */
const claudeCodeLog = jsonLines(
  sample.messages.map((message, i) => ({
    type: message.role,
    timestamp: new Date(Date.UTC(2026, 0, 1) + i * 10_000 + Math.floor(i / 40) * 7_200_000).toISOString(),
    message: { ...message, model: sample.model, usage: { input_tokens: 20_000 } },
  })),
);

it.each([
  ['a request', JSON.stringify(sample), '12k'],
  ['a Claude Code log', claudeCodeLog, '12k'],
  ['a Claude Code log', claudeCodeLog, 'auto'],
  ['a chat that ends on a reply', JSON.stringify({ model: 'gpt-5', messages: chatOf(80) }), '3k'],
])('gives the figures of `replay --json`, and downloads the last point: %s, %#', async (_name, file, budget) => {
  const command = ['dist/cli/main.js', 'replay', '--json', '--budget', budget];
  const [{ model, steps, totals }] = JSON.parse(execFileSync('node', command, { input: file })).conversations;
  const last = steps.at(-1);
  const page = await playground();
  await choose(page, 'mine', file);
  await setBudget(page, budget);
  const texts = (selector) => page.locator(selector).allTextContents();
  expect(await texts('.figures b, .figures span')).toEqual([
    whole(last.tokensAfter),
    `of ${whole(last.tokensBefore)} tokens`,
    dollars(totals.dollarsAfter),
    `${share(totals.dollarsAfter, totals.dollarsBefore)} of ${dollars(totals.dollarsBefore)}`,
    whole(totals.cuts),
    `in ${totals.requests} requests`,
  ]);
  expect(await texts('.chart:first-child .readout b')).toEqual([last.tokensAlone, last.tokensAfter].map(whole));
  const sumOf = async (cells) => (await texts(cells)).reduce((sum, cell) => sum + Number(cell.replaceAll(',', '')), 0);
  expect(await sumOf('#breakdown td:nth-last-child(2)')).toBe(last.tokensBefore);
  expect(await sumOf('#breakdown td:last-child')).toBe(last.tokensAfter);
  expect(countRequest(JSON.parse(await downloaded(page)), { model: model.name }).total).toBe(last.tokensAfter);
});

it('shows both bills in money for the model and prices that are picked, and values on the charts', async () => {
  const page = await playground();
  const budget = await budgetOf(page);
  async function expectBills(options) {
    const { dollarsBefore, dollarsAfter } = replayOf(sample, { budget, ...options }).totals;
    await shown(page, '#plain-bill').toBe(`${share(dollarsAfter, dollarsBefore)} of ${dollars(dollarsBefore)}`);
    expect(await page.textContent('#bill')).toBe(dollars(dollarsAfter));
    expect(await page.locator('.chart:last-child .readout b').allTextContents()).toEqual(
      [dollarsBefore, dollarsAfter].map(dollars),
    );
  }
  await expectBills({});
  await page.selectOption('#model', 'gpt-5');
  await expectBills({ model: 'gpt-5' });
  await page.click('#prices summary');
  await type(page, '#inputPrice', '40');
  await type(page, '#cacheRead', '0.5');
  await expectBills({ model: 'gpt-5', modelInfo: { inputPrice: 40, cacheRead: 0.5 } });
  await type(page, '#cacheRead', '-1');
  expect(await page.isVisible('#price-error')).toBe(true);

  await settled(page);
  const { steps } = replayOf(sample, { budget, model: 'gpt-5' });
  const readout = () => page.locator('.chart:first-child .readout b').allTextContents();
  await page.hover('.chart:first-child svg', { position: { x: 2, y: 40 } });
  expect(await readout()).toEqual([steps[0].tokensBefore, steps[0].tokensAfter].map(whole));
  await page.press('.chart:first-child svg', 'End');
  await page.keyboard.press('ArrowLeft');
  expect(await readout()).toEqual([steps.at(-2).tokensBefore, steps.at(-2).tokensAfter].map(whole));
});

it('says when requests did not fit, when compaction costs more, and when it knows no price', async () => {
  const page = await playground();
  expect(await page.isVisible('#warnings')).toBe(false);
  await setBudget(page, 500);
  const { overBudget, requests } = replayOf(sample, { budget: 500 }).totals;
  expect(await page.textContent('#warnings')).toContain(`${overBudget} of ${requests} requests did not fit`);
  expect(await page.textContent('#floor')).toContain('does not fit');

  await setBudget(page, '20k');
  await page.click('#prices summary');
  // When the cache is free to read, every cut is a loss.
  await type(page, '#cacheRead', '0');
  await shown(page, '#warnings').toMatch(/^Compaction costs \d+% more/);

  await choose(page, 'nameless.json', chatOf(3));
  expect(await page.textContent('#remarks')).toContain('no price for this model');
  await page.selectOption('#model', 'gpt-5');
  await shown(page, '#bill').toMatch(/^\$0\.0*[1-9]/);
});

it('opens every conversation on a budget that fits and does not raise the bill', async () => {
  const page = await playground();
  const conversations = {
    greeting: [{ role: 'user', content: 'Hello' }],
    'short chat': chatOf(4),
    'long chat': chatOf(80),
    'short session': sampleConversation(1),
    'mostly system text': { ...sampleConversation(2), system: 'Mind every rule in this long list. '.repeat(4000) },
  };
  for (const [name, conversation] of Object.entries(conversations)) {
    await choose(page, name, conversation);
    expect(await page.locator('.alert.warning:visible').allTextContents(), name).toEqual([]);
    expect(Number.parseInt(await page.textContent('#plain-bill'), 10), name).toBeLessThanOrEqual(100);
  }
});

it('reads a budget as people type it, and says so when it cannot', async () => {
  const page = await playground();
  const tokensAt = (budget) => whole(lastOf(sample, { budget }).report.tokensAfter);
  await type(page, '#budget', '32k');
  await shown(page, '#after').toBe(tokensAt(32_000));
  for (const [typed, budget] of [
    [' 12,000 ', 12_000],
    ['9 500', 9500],
    ['1M', 1e6],
    ['10 %', '10%'],
    ['Auto', 'auto'],
  ]) {
    await setBudget(page, typed);
    expect(await page.textContent('#after'), typed).toBe(tokensAt(budget));
  }
  expect(await page.textContent('#resolved')).toBe(`${whole(lastOf(sample, { budget: 'auto' }).report.budget)} tokens`);
  for (const typed of ['0', '-5', '', '32.000', '1e3', '200%', 'lots']) {
    await setBudget(page, typed);
    expect(await page.textContent('#budget-error'), typed).toContain('still for the last valid one');
    await page.press('#slider', 'ArrowLeft');
    expect(await page.isVisible('#budget-error')).toBe(false);
  }
});

it('races the engines while the page goes on working, and can cancel', async () => {
  const page = await playground();
  // This race never starts, so whatever happens below happens during it.
  await page.evaluate(() => {
    const RealWorker = Worker;
    globalThis.Worker = class extends RealWorker {
      postMessage() {}
      terminate() {
        Object.assign(globalThis, { Worker: RealWorker, wasEnded: true });
        super.terminate();
      }
    };
  });
  await page.click('#race');
  await setBudget(page, 9000);
  expect(JSON.parse(await downloaded(page))).toEqual(lastOf(sample, { budget: 9000 }).body);
  await page.getByRole('button', { name: 'Cancel' }).click();
  expect(await page.evaluate(() => globalThis.wasEnded)).toBe(true);

  await choose(page, 'small.json', sampleConversation(2));
  await page.click('#race');
  await shown(page, '#race-result').toContain('Both engines gave the same answers');
  expect(await page.locator('#race-result tbody td:last-child').allTextContents()).toEqual(
    Array(3).fill(expect.stringMatching(/^\d+\.\d×$/)),
  );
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
  const [worker] = page.workers();
  expect((await fetch(worker.url())).headers.get('content-security-policy')).toContain("connect-src 'none'");
  // Playwright cannot run code in a worker of Firefox's.
  if (!isFirefox) expect(await worker.evaluate(tryFetch, elsewhere)).toBe('refused');
});

it('fits a phone in every view', async () => {
  const page = await playground({ viewport: { width: 340, height: 700 } });
  await choose(page, 'small.json', sampleConversation(2));
  for (const target of ['#race', '#glossary summary', '#prices summary']) await page.click(target);
  await page.waitForSelector('#race-result table');
  await row(page, 6).locator('summary').click();
  await page.waitForSelector('.detail pre');
  const overflowing = (boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className);
  for (const view of ['messages', 'request', 'recall']) {
    await page.check(`#${view}-tab`);
    expect(await page.$$eval('html, .card, .scroller', overflowing), view).toEqual([]);
  }
});

// Firefox cannot be told a colour scheme over WebDriver BiDi.
it.skipIf(isFirefox)('follows the colour scheme', async () => {
  const page = await playground();
  const red = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  expect(await red()).toBeGreaterThan(200);
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await red()).toBeLessThan(50);
});
