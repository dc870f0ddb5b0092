import { expect, inject, it } from 'vitest';
import { useBrowser } from './browser.ts';

const open = useBrowser();
const url = `${inject('site')}/chat/`;
const count = (page, selector = 'li') => expect.poll(() => page.locator(`#messages ${selector}`).count());

async function say(page, text) {
  await page.fill('#text', text);
  await page.keyboard.press('Enter');
}

it('answers with no model, shows markup as text, and remembers the conversation after a reload', async () => {
  const page = await open(url);
  await say(page, '<b>Hello</b>');
  await count(page).toBe(2);
  await page.reload();
  await count(page).toBe(2);
  expect(await page.locator('#messages li').allTextContents()).toEqual([
    '<b>Hello</b>',
    expect.stringMatching(/^This reply is scripted/),
  ]);
});

it('keeps every request within its budget, and every original on show', async () => {
  const page = await open(url);
  await page.click('#fill');
  await page.click('#fill');
  await count(page).toBe(40);
  await count(page, '.left').toBeGreaterThan(10);
  const sent = (await page.locator('#messages .assistant').allTextContents()).map((reply) =>
    Number(reply.match(/(\d+) tokens/)[1]),
  );
  expect(Math.max(...sent)).toBeLessThanOrEqual(800);
  expect(await page.textContent('#request')).toContain('On day 20');
});

it('shows a change in another tab, a deletion too', async () => {
  const page = await open(url);
  const other = await page.context().newPage();
  await other.goto(url);
  await say(page, 'From the first');
  await say(other, 'From the second');
  for (const tab of [page, other]) await count(tab).toBe(4);
  other.on('dialog', (dialog) => dialog.accept());
  await other.click('#clear');
  await count(page).toBe(0);
  await say(page, 'Afresh');
  await count(other).toBe(2);
});
