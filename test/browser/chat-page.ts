// What tests do to the example chat's page.
import { expect } from 'vitest';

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
