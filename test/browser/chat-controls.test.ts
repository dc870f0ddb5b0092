import { describe, expect, it } from 'vitest';
import { useBrowser } from './browser.ts';
import { addTwentyTurns, chatIn, count, say, shown } from './chat-page.ts';

const open = useBrowser();
const { openChat, connected } = chatIn(open);

it('leaves a reader who has scrolled up in place, announces only the reply, and fits a phone', async () => {
  const { page, server } = await connected({}, { viewport: { width: 340, height: 640 } });
  const fromEnd = () => page.$eval('#scroller', (box) => box.scrollHeight - box.scrollTop - box.clientHeight);
  await addTwentyTurns(page);
  await say(page, `More ${'x'.repeat(200)}`);
  const call = await server.next();
  call.say('A line\n'.repeat(10));
  await shown(page, '#draft').toContain('A line');
  expect(await fromEnd()).toBeLessThan(2);

  await page.$eval('#scroller', (box) => box.scrollTo(0, 100));
  const first = await page.$('#messages li');
  call.finish('The end');
  await count(page).toBe(42);
  expect(await page.$eval('#scroller', (box) => box.scrollTop)).toBe(100);
  expect(await first.evaluate((item) => item.isConnected)).toBe(true);
  expect(await page.locator('[aria-live]').allTextContents()).toEqual([`${'A line\n'.repeat(10)}The end`]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(340);
});

it('follows a reply while the message box grows and the window shrinks', async () => {
  const { page, server } = await connected();
  const fromEnd = () =>
    expect.poll(() => page.$eval('#scroller', (box) => box.scrollHeight - box.scrollTop - box.clientHeight));
  await addTwentyTurns(page);
  await say(page, 'Go on');
  const call = await server.next();
  const changes = [
    () => page.fill('#text', 'A line\n'.repeat(8)),
    () => page.setViewportSize({ width: 500, height: 520 }),
  ];
  for (const [round, change] of changes.entries()) {
    await change();
    await fromEnd().toBeLessThan(2);
    call.say(`Round ${round}\n`.repeat(6));
    await shown(page, '#draft').toContain(`Round ${round}`);
    await fromEnd().toBeLessThan(2);
  }
});

describe('the keyboard', () => {
  const focused = (page) => expect.poll(() => page.evaluate(() => document.activeElement.id));

  it('reaches the message box in five presses of Tab, and every Pin with the arrow keys', async () => {
    const page = await openChat();
    await addTwentyTurns(page);
    await page.reload();
    await count(page).toBe(40);
    for (let presses = 0; presses < 5; presses++) await page.keyboard.press('Tab');
    await focused(page).toBe('text');
    for (const key of ['Shift+Tab', 'ArrowUp', 'Enter', 'Home', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
    const pinned = () => page.$$eval('[aria-pressed="true"]', (buttons) => buttons.map(({ value }) => value));
    await expect.poll(pinned).toEqual(['1', '38']);
    await page.keyboard.press('Tab');
    await focused(page).toBe('text');
  });

  it('goes to the message box from a button that goes away', async () => {
    const { page, server } = await connected();
    await say(page, 'Hello');
    await server.next();
    await page.press('#stop', 'Enter');
    await focused(page).toBe('text');
    await page.press('#retry', 'Enter');
    const call = await server.next();
    await focused(page).toBe('text');
    await page.focus('#stop');
    call.finish('Hi');
    await focused(page).toBe('text');
  });
});
