// The playground's list of messages, its view of the request, and recall.
import { expect, it } from 'vitest';
import { recall } from '../../src/index.ts';
import { whole } from '../../src/replay/wording.ts';
import { sampleConversation } from '../../web/playground/sample.ts';
import {
  budgetOf,
  chatOf,
  choose,
  downloaded,
  lastOf,
  listed,
  row,
  setBudget,
  settled,
  shown,
  usePlayground,
} from './playground-page.ts';

const playground = usePlayground();
const sample = sampleConversation();
const focusedRow = (page) => page.evaluate(() => document.activeElement.querySelector('.number')?.textContent);

it('works by keyboard: the slider, a jump, an original and a pin', async () => {
  const page = await playground();
  for (let presses = 0; presses < 3; presses++) await page.press('#slider', 'ArrowLeft');
  await settled(page);
  const budget = await budgetOf(page);
  expect(await page.textContent('#after')).toBe(whole(lastOf(sample, { budget }).report.tokensAfter));

  await page.fill('#search', 'm6');
  await page.keyboard.press('Enter');
  await shown(page, '.detail pre').toBe(sample.messages[6].content[0].content);
  expect(await row(page, 6).getAttribute('data-fate')).toBe('removed');
  for (const key of ['Tab', 'Tab', 'Space']) await page.keyboard.press(key);
  await settled(page);
  expect(await row(page, 6).getAttribute('data-fate')).toBe('kept');
  expect(await page.evaluate(() => [document.activeElement.ariaLabel, document.activeElement.ariaPressed])).toEqual([
    'Pin message 6',
    'true',
  ]);
  expect(JSON.parse(await downloaded(page))).toEqual(lastOf(sample, { budget, pins: [6] }).body);
});

it.each([1280, 360])('moves no row when one is pinned under a filter, at a width of %i', async (width) => {
  const page = await playground({ viewport: { width, height: 800 } });
  await page.check('#filters [value="removed"]');
  const before = await listed(page);
  const pin = row(page, before[3]).locator('.pin');
  await pin.scrollIntoViewIfNeeded();
  const { x, y } = await pin.boundingBox();
  await page.mouse.click(x + 20, y + 10);
  await shown(page, '#pins').toBe(`m${before[3]}×`);
  await settled(page);
  expect(await listed(page)).toEqual(before);
  await page.mouse.click(x + 20, y + 10);
  await shown(page, '#pins').toMatch(/^none/);
});

it('searches whole messages, and lists pins that lead to their messages', async () => {
  const page = await playground();
  const holders = sample.messages.flatMap((message, i) => (JSON.stringify(message).includes('E4108') ? i : []));
  expect(holders.length).toBeGreaterThan(0);
  await page.fill('#search', 'e4108');
  await expect.poll(() => listed(page)).toEqual(holders.toReversed());
  await row(page, holders[0]).locator('.pin').click();
  await page.fill('#search', 'nowhere to be found');
  await page.waitForSelector('#none');

  await page.locator('#pins').getByText(`m${holders[0]}`).click();
  expect(await focusedRow(page)).toBe(`m${holders[0]}`);
  await page.getByLabel(`Unpin message ${holders[0]}`).click();
  await shown(page, '#pins').toMatch(/^none/);
});

it('finds text as the page shows it', async () => {
  const page = await playground();
  await choose(page, 'shown.json', [
    { role: 'user', content: 'Run the\n\n   tests in the cafe\u0301,\u00a0please' },
    { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'Runner', input: { all: true } }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: '\u001b[31mFAIL\u001b[0m tax\t.ts' }] },
  ]);
  async function expectFound(text, messages) {
    await page.fill('#search', 'nowhere to be found');
    await page.waitForSelector('#none');
    await page.fill('#search', text);
    await expect.poll(() => listed(page), { message: text }).toEqual(messages);
  }
  const previews = (await page.locator('.preview').allTextContents()).toReversed();
  for (const [index, preview] of previews.entries()) await expectFound(preview, [index]);
  await expectFound('the tests in the café, please', [0]);
  await expectFound('^[[31mFAIL^[[0m tax', [2]);
  await expectFound('runner fail', [2]);
});

it('shows the request as the model reads it, with what Contextfold put in marked', async () => {
  const page = await playground();
  await page.check('#request-tab');
  await setBudget(page, 12_000);
  const { body } = lastOf(sample, { budget: 12_000 });
  await expect.poll(() => page.locator('#request li').count()).toBe(body.messages.length + 2);
  const [, system, ...messages] = await page.locator('#request pre').allTextContents();
  expect(system).toBe(sample.system);
  body.messages.forEach(({ content }, place) => {
    const texts =
      typeof content === 'string' ? [content] : content.flatMap((block) => block.text ?? block.content ?? []);
    for (const text of texts) expect(messages[place]).toContain(text);
  });
  const marked = (await page.locator('#request mark').allTextContents()).join('');
  expect(marked).toContain('[contextfold');
  expect(await page.locator('#request li:first-child mark').textContent()).toBe(JSON.stringify(body.tools.at(-1)));
  expect(marked).not.toContain(sample.messages[0].content);
});

it('shows the notes with the message that they stand before, and recalls by a marker pasted from them', async () => {
  const page = await playground();
  const { body, report } = lastOf(sample, { budget: await budgetOf(page) });
  const result = report.sources.lastIndexOf(-1);
  const notes = body.messages[result].content[0].content;
  const carrier = row(page, report.sources[result + 1]);
  await carrier.locator('summary').click();
  await expect.poll(() => carrier.locator('h3').first().textContent()).toBe('Added before it');
  expect(await carrier.locator('pre').first().textContent()).toContain(notes);

  await page.check('#recall-tab');
  const step = /^\[(m\d+[^\]]*)\].*/m.exec(notes);
  for (const [typed, reference] of [
    [`[${step[1]}]`, step[1]],
    ['M6', 'm6'],
    ['[contextfold: 20 lines removed, ref m8]', 'm8'],
  ]) {
    await page.fill('#query', typed);
    await page.keyboard.press('Enter');
    await shown(page, '#recalled').toBe(recall(sample, reference).text.replaceAll('\u001b', '^['));
  }
});

it('recalls by words or by reference, and leads to the message', async () => {
  const page = await playground();
  await page.check('#recall-tab');
  for (const query of ['halves round to even', 'm9999', 'm6']) {
    await page.fill('#query', query);
    await page.keyboard.press('Enter');
    await shown(page, '#recalled').toBe(recall(sample, query).text.replaceAll('\u001b', '^['));
  }
  expect(await page.textContent('#recall-sources')).toBe('m6removed');
  await page.click('#recall-sources button');
  expect(await focusedRow(page)).toBe('m6');
});

it('gives a chat’s removals reasons of their own, and shows what came back for the last message', async () => {
  const page = await playground();
  const chat = [...chatOf(120), { role: 'user', content: 'Which lot was the harpsichord from?' }];
  await choose(page, 'chat.json', chat);
  await setBudget(page, 2000);
  await page.check('#filters [value="removed"]');
  const reasons = await page.locator('.reason').allTextContents();
  expect(reasons.length).toBeGreaterThan(100);
  expect(reasons.filter((reason) => /\bcall\b|no cut/.test(reason))).toEqual([]);
  await page.check('#filters [value="recalled"]');
  expect(await listed(page)).toEqual(lastOf(chat, { budget: 2000 }).report.recalled.toReversed());
});

it('does not call a message removed when it is sent joined to the one before', async () => {
  const page = await playground();
  const { messages, ...fields } = sampleConversation(4);
  const aside = { type: 'text', text: 'Leave the tax module until last.' };
  const request = { ...fields, messages: messages.with(4, { role: 'user', content: [...messages[4].content, aside] }) };
  const { report } = lastOf(request, { budget: 6000 });
  expect(report.edits).toContainEqual(expect.objectContaining({ message: 4, action: 'joined' }));
  await choose(page, 'aside.json', request);
  await setBudget(page, 6000);
  expect(await row(page, 4).getAttribute('data-fate')).toBe('shortened');
  await page.check('#request-tab');
  const holder = page.locator('#request li', { hasText: aside.text }).first();
  await expect.poll(() => holder.locator('button').allTextContents()).toEqual(['m0', 'm4']);
  expect((await holder.locator('mark').allTextContents()).join()).not.toContain(aside.text);
});

it('gives one row to a UI message that holds several steps', async () => {
  const page = await playground();
  const step = (n) => [
    { type: 'step-start' },
    { type: 'tool-look', toolCallId: `c${n}`, state: 'output-available', input: { n }, output: `Seen ${n}` },
  ];
  await choose(page, 'ui.json', [
    { id: 'a', role: 'user', parts: [{ type: 'text', text: 'Look twice' }] },
    { id: 'b', role: 'assistant', parts: [...step(1), ...step(2)] },
    { id: 'c', role: 'user', parts: [{ type: 'text', text: 'Thanks' }] },
  ]);
  expect(await page.locator('.message .speaker').allTextContents()).toEqual(['User', 'Assistant', 'User']);
  await page.fill('#search', 'Seen 2');
  await expect.poll(() => listed(page)).toEqual([1]);
});

it('collapses a drag over 1,000 messages into a few jobs, and draws a page of rows at a time', async () => {
  const page = await playground();
  const long = sampleConversation(90);
  expect(long.messages.length).toBeGreaterThan(1000);
  await choose(page, 'long.json', long);

  await page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    globalThis.jobs = [];
    Worker.prototype.postMessage = function (call) {
      globalThis.jobs.push(call.name);
      postMessage.call(this, call);
    };
    const slider = document.querySelector('#slider');
    for (let moves = 0; moves < 6; moves++) {
      slider.stepDown();
      slider.dispatchEvent(new Event('input'));
    }
  });
  await settled(page);
  expect(await page.evaluate(() => globalThis.jobs)).toEqual(['compact', 'compact', 'replay']);
  const { report } = lastOf(long, { budget: await budgetOf(page) });
  expect(await page.textContent('#after')).toBe(whole(report.tokensAfter));
  expect(await listed(page)).toHaveLength(200);
  await page.click('#older');
  expect(await listed(page)).toHaveLength(400);

  await page.fill('#search', 'm300');
  await page.keyboard.press('Enter');
  expect(await focusedRow(page)).toBe('m300');
  expect(await listed(page)).toHaveLength(200);
  await page.click('#newer');
  expect(await listed(page)).toHaveLength(400);
});
