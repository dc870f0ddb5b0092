// What the playground's tests do to its page.
import { expect, inject } from 'vitest';
import { lastRequestOf, replay, replayOptionsFor } from '../../src/replay/replay.ts';
import { savedLine, useBrowser } from './browser.ts';

export const settled = (page) => page.waitForFunction(() => !document.querySelector('[aria-busy="true"]'));
export const shown = (page, selector) => expect.poll(() => page.textContent(selector));
export const row = (page, index) => page.locator('.message', { has: page.getByText(`m${index}`, { exact: true }) });
export const listed = (page) =>
  page.$$eval('.message .number', (numbers) => numbers.map(({ textContent }) => Number(textContent.slice(1))));
export const budgetOf = async (page) => Number((await page.inputValue('#budget')).replaceAll(',', ''));

/** What the page should show for a request that has no times. */
export const lastOf = (request, settings) => lastRequestOf(request, replayOptionsFor({}, settings));
export const replayOf = (request, settings) => replay(request, replayOptionsFor({}, settings));

export function usePlayground() {
  const open = useBrowser();
  return async (options?) => {
    const page = await open(inject('site'), options);
    await settled(page);
    return page;
  };
}

export async function choose(page, name, content) {
  const buffer = Buffer.from(
    typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
  );
  await page.setInputFiles('#file', { name, mimeType: 'text/plain', buffer });
  await shown(page, '#name').toBe(name);
  await settled(page);
}

/** Pastes onto the page, or into the element that `selector` names. */
export function paste(page, text, selector = 'body') {
  return page.$eval(
    selector,
    (target, pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text/plain', pasted);
      // Firefox ignores `clipboardData` in the constructor of a ClipboardEvent.
      target.dispatchEvent(Object.assign(new Event('paste', { bubbles: true }), { clipboardData }));
    },
    text,
  );
}

/** Replaces a field's text key by key. In Firefox, `fill` alone raises no `change` event. */
export async function type(page, selector, text) {
  await page.press(selector, 'ControlOrMeta+A');
  await page.keyboard.press('Delete');
  await page.keyboard.type(text);
}

export async function setBudget(page, budget) {
  await type(page, '#budget', String(budget));
  await page.keyboard.press('Enter');
  await settled(page);
}

export const downloaded = (page) => savedLine(() => page.click('#download'));

/** A chat of `turns` questions and answers, each about a room of its own. */
export function chatOf(turns) {
  return Array.from({ length: turns }, (_, turn) => [
    {
      role: 'user',
      content: `Room ${turn} has the ${turn === 7 ? 'harpsichord' : 'furniture'} from lot ${turn * 37}. How would you arrange it?`,
    },
    {
      role: 'assistant',
      content: `Start from the window of room ${turn}. ${'Leave space to walk around each piece. '.repeat(8)}`,
    },
  ]).flat();
}
