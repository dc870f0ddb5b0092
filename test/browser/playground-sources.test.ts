// Getting a conversation into the playground, and getting the previous one back.
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { expect, it } from 'vitest';
import { sampleConversation } from '../../web/playground/sample.ts';
import { jsonLines } from '../input/read-text.ts';
import {
  choose,
  downloaded,
  lastOf,
  paste,
  row,
  setBudget,
  settled,
  shown,
  type,
  usePlayground,
} from './playground-page.ts';

const playground = usePlayground();
const sample = sampleConversation(3);
const greeting = [{ role: 'user', content: 'Hello' }];

it('reads a gzipped file, and downloads it compacted with its large integers and key order', async () => {
  const page = await playground();
  const fields = '{"seed":9007199254740993,"9":1.0,"1":2,';
  await choose(page, 'mine.json.gz', gzipSync(`\ufeff${fields}${JSON.stringify(sample).slice(1)}`));
  await setBudget(page, 9000);
  expect(await downloaded(page)).toBe(`${fields}${JSON.stringify(lastOf(sample, { budget: 9000 }).body).slice(1)}\n`);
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

  await paste(page, jsonLines([{ messages: greeting }, sample]));
  await page.selectOption('#choice', 'Conversation 2');
  await shown(page, '#about').toContain(`${sample.messages.length} messages`);
});

it('gives back a conversation with its settings after Undo, Back, Forward, a reload and another page', async () => {
  const page = await playground();
  await choose(page, 'mine.json', sample);
  await setBudget(page, '9k');
  await page.selectOption('#model', 'gpt-5');
  await row(page, 6).locator('.pin').click();
  await settled(page);
  async function expectMine() {
    await shown(page, '#name').toBe('mine.json');
    await settled(page);
    expect(await page.textContent('#pins')).toBe('m6×');
    expect([await page.inputValue('#budget'), await page.inputValue('#model')]).toEqual(['9,000', 'gpt-5']);
    expect(JSON.parse(await downloaded(page))).toEqual(
      lastOf(sample, { budget: 9000, pins: [6], model: 'gpt-5' }).body,
    );
  }

  await paste(page, JSON.stringify(greeting));
  await shown(page, '#replaced').toContain('“mine.json” and its 1 pin');
  await page.click('#undo');
  await expectMine();
  await page.evaluate(() => history.forward());
  await shown(page, '#name').toBe('Pasted conversation');
  await page.reload();
  await shown(page, '#name').toBe('Pasted conversation');
  await page.evaluate(() => history.back());
  await expectMine();
  await page.getByRole('link', { name: 'Example chat' }).click();
  await page.waitForSelector('#composer');
  await page.goBack();
  await expectMine();
});

it.each([
  ['Sample', (page) => page.dblclick('#sample')],
  [
    'Load',
    async (page) => {
      await page.click('#paste');
      await page.fill('#pasted', JSON.stringify(greeting));
      await page.dblclick('#paste-load');
    },
  ],
  ['a paste', (page) => Promise.all([1, 2].map(() => paste(page, JSON.stringify(greeting))))],
])('undoes %s in one step when it was done twice', async (_name, doTwice) => {
  const page = await playground();
  await choose(page, 'mine.json', sample);
  await row(page, 6).locator('.pin').click();
  await doTwice(page);
  await shown(page, '#name').not.toBe('mine.json');
  await settled(page);
  expect(await page.textContent('#replaced span')).toBe('This replaced “mine.json” and its 1 pin.');
  await page.click('#undo');
  await shown(page, '#name').toBe('mine.json');
  await shown(page, '#pins').toBe('m6×');
});

it('opens a file again once it has changed, even at the same size', async () => {
  const page = await playground();
  for (const content of ['Hello', 'Hallo']) {
    await choose(page, 'mine.json', [{ role: 'user', content }]);
    await shown(page, '.preview').toBe(content);
  }
});

it('lets no second click fall through a dialog that the first one closed', async () => {
  const page = await playground();
  await page.evaluate(() => document.body.addEventListener('click', ({ detail }) => (globalThis.lastClick = detail)));
  await page.click('#paste');
  await page.dblclick('#paste-cancel');
  expect(await page.evaluate(() => globalThis.lastClick)).toBe(1);
});

/** Keeps the page from reading the next file until the returned function is called. */
async function holdOpening(page, name, content) {
  await page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (call) {
      Worker.prototype.postMessage = postMessage;
      globalThis.release = () => postMessage.call(this, call);
    };
  });
  await page.setInputFiles('#file', { name, mimeType: 'text/plain', buffer: Buffer.from(content) });
  await page.waitForFunction(() => globalThis.release);
  return () => page.evaluate(() => globalThis.release());
}

it.each([
  ['the new conversation', JSON.stringify(sample), sample],
  ['the old one, if the file cannot be read', 'no JSON', sampleConversation()],
])('gives what is set while a file opens to %s', async (_name, content, request) => {
  const page = await playground();
  const release = await holdOpening(page, 'slow.json', content);
  await type(page, '#budget', '7k');
  await page.keyboard.press('Enter');
  await page.selectOption('#model', 'gpt-5');
  await release();
  await settled(page);
  expect([await page.inputValue('#budget'), await page.inputValue('#model')]).toEqual(['7k', 'gpt-5']);
  expect(JSON.parse(await downloaded(page))).toEqual(lastOf(request, { budget: 7000, model: 'gpt-5' }).body);
});

it('leaves a half-typed budget alone when the file has opened', async () => {
  const page = await playground();
  const release = await holdOpening(page, 'slow.json', JSON.stringify(sample));
  await type(page, '#budget', '7,');
  await release();
  await settled(page);
  await page.keyboard.type('500');
  await page.keyboard.press('Enter');
  await settled(page);
  expect(JSON.parse(await downloaded(page))).toEqual(lastOf(sample, { budget: 7500 }).body);
});

it("keeps the settings of each of a file's conversations, also over a reload", async () => {
  const page = await playground();
  async function switchTo(index) {
    await page.selectOption('#choice', { index });
    await settled(page);
    return [await page.textContent('#pins'), await page.inputValue('#budget')];
  }
  await choose(page, 'two.jsonl', jsonLines([sample, sampleConversation(2)]));
  await setBudget(page, 9000);
  await page.selectOption('#model', 'gpt-5');
  await row(page, 6).locator('.pin').click();
  expect((await switchTo(1))[0]).toMatch(/^none/);
  expect(await page.inputValue('#model')).toBe('gpt-5');
  await setBudget(page, 5000);
  await row(page, 2).locator('.pin').click();
  expect(await switchTo(0)).toEqual(['m6×', '9,000']);
  await page.reload();
  await settled(page);
  expect(await switchTo(1)).toEqual(['m2×', '5,000']);
});

it("opens a data export's archive, and lists its conversations by title", async () => {
  const page = await playground();
  const chats = ['Lease', 'Trip'].map((name) => ({ name, chat_messages: [{ sender: 'human', text: `My ${name}` }] }));
  await choose(page, 'export.zip', Buffer.from(zipSync({ 'conversations.json': Buffer.from(JSON.stringify(chats)) })));
  await page.selectOption('#choice', 'Trip (1 message)');
  await shown(page, '.preview').toBe('My Trip');
});

it('stores no readable text, and deletes a file after a day', async () => {
  const page = await playground();
  await choose(page, 'secret.json', [{ role: 'user', content: 'swordfish' }]);
  const stored = () =>
    page.evaluate(async () => {
      const result = (request) =>
        new Promise((done) => request.addEventListener('success', () => done(request.result)));
      const database = await result(indexedDB.open('contextfold-playground'));
      const files = await result(database.transaction('files').objectStore('files').getAll());
      return files.map((bytes) => new TextDecoder().decode(bytes));
    });
  expect(await stored()).toEqual([expect.not.stringContaining('swordfish')]);

  await page.addInitScript(() => {
    const { now } = Date;
    Date.now = () => now() + 25 * 60 * 60 * 1000;
  });
  await page.reload();
  await expect.poll(stored).toEqual([]);
  await page.reload();
  await shown(page, '#error').toContain('“secret.json” is no longer kept');
  expect(await page.textContent('#name')).toMatch(/^Sample/);
});

it('takes no paste into a field for a conversation, and lets an error be dismissed', async () => {
  const page = await playground();
  for (const field of ['#budget', '#search', '#query', '#inputPrice'])
    await paste(page, JSON.stringify(greeting), field);
  await paste(page, 'not a conversation');
  await page.waitForSelector('#error');
  expect(await page.textContent('#name')).toMatch(/^Sample/);
  await page.click('#error .dismiss');
  expect(await page.isVisible('#error')).toBe(false);
});

it('names the cause and the line of a bad paste, and loses neither it nor the open conversation', async () => {
  const page = await playground();
  const line = JSON.stringify(greeting[0]);
  const faults = [
    [`${line.slice(0, -1)}\n${line}\n${line}`, /line 1\b/],
    ['[{"role": "user", "content": None}]', /None|Python/],
    ['[{"role": "user",\u00a0"content": "Hi",\u00a0\u00a0x}]', /line 1\b/],
    ['[{"role": "user", "content": "Say "hi" now"}]', /escape|\\"/],
    ['[\n{"role": "user" "content": "Hi"}]', /line 2, column 17: expected a comma/],
  ];
  for (const [text, cause] of faults) {
    await page.click('#paste');
    await page.fill('#pasted', text);
    await page.click('#paste-load');
    await shown(page, '#paste-error').toMatch(cause);
    expect(await page.textContent('#paste-error')).not.toContain('curly');
    expect(await page.inputValue('#pasted')).toBe(text);
    await page.click('#paste-cancel');
  }
  expect(JSON.parse(await downloaded(page)).model).toBe(sample.model);
});

it('shows markup as text, and sends nothing anywhere', async () => {
  const page = await playground();
  const requests = [];
  page.context().on('request', (request) => requests.push(request.url()));
  const markup = '<img src="/leak" class="injected"><b class="injected">bold</b>';
  await choose(page, `${markup.replaceAll('/', '')}.json`, {
    model: markup,
    messages: [{ role: 'user', content: markup }],
  });
  expect(await page.textContent('#about')).toContain(markup);
  await row(page, 0).locator('summary').click();
  await shown(page, '.detail pre').toBe(markup);
  await page.check('#request-tab');
  await shown(page, '#request pre').toBe(markup);
  await page.check('#recall-tab');
  await page.fill('#query', 'm0');
  await page.keyboard.press('Enter');
  await shown(page, '#recalled').toContain(markup);
  expect(await page.locator('.injected').count()).toBe(0);
  expect(requests).toEqual([]);
});
