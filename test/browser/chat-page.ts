// What tests do to the example chat's page.
import { expect, inject } from 'vitest';
import { modelServer } from './model-server.ts';

export const texts = (page) => expect.poll(() => page.locator('#messages .text').allTextContents());

export async function say(page, text) {
  await page.fill('#text', text);
  await page.press('#text', 'Enter');
}

export async function configure(page, fields) {
  await page.click('#configure');
  for (const [name, value] of Object.entries(fields)) {
    // In Firefox, `fill` adds to what a number field holds.
    await page.$eval(`[name="${name}"]`, (field) => void Object.assign(field, { value: '' }));
    await page.fill(`[name="${name}"]`, value);
  }
  await page.click('#settings [type="submit"]');
}

export const count = (page) => expect.poll(() => page.locator('#messages li').count());
export const shown = (page, selector) => expect.poll(() => page.textContent(selector));
export const visible = (page, selector) => expect.poll(() => page.isVisible(selector));
export const rows = (page) =>
  page.$$eval('#messages li', (items) =>
    items.map((item) => ({ fate: item.dataset.fate, text: item.querySelector('.text').textContent })),
  );

/** What opens the chat in the browser of `useBrowser`: as it is, or with a model's server of its own. */
export function chatIn(open) {
  const url = `${inject('site')}/chat/`;
  return {
    openChat: (options?) => open(url, options),
    async connected(fields = {}, options?) {
      const [page, server] = await Promise.all([open(url, options), modelServer()]);
      await configure(page, { baseUrl: server.url, model: 'small', ...fields });
      return { page, server };
    },
  };
}

export async function anotherTab(page) {
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  return tab;
}

export async function addTwentyTurns(page) {
  await page.click('#fill');
  await page.click('#fill');
  await count(page).toBe(40);
}
