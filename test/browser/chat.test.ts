import { describe, expect, inject, it } from 'vitest';
import { useBrowser } from './browser.ts';
import { configure, say, texts } from './chat-page.ts';
import { modelServer } from './model-server.ts';

const open = useBrowser();
const url = `${inject('site')}/chat/`;
const SCRIPTED = expect.stringMatching(/^This reply is scripted/);

const count = (page) => expect.poll(() => page.locator('#messages li').count());
const shown = (page, selector) => expect.poll(() => page.textContent(selector));
const visible = (page, selector) => expect.poll(() => page.isVisible(selector));
const rows = (page) =>
  page.$$eval('#messages li', (items) =>
    items.map((item) => ({ fate: item.dataset.fate, text: item.querySelector('.text').textContent })),
  );

async function connected(fields = {}, options?) {
  const [page, server] = await Promise.all([open(url, options), modelServer()]);
  await configure(page, { baseUrl: server.url, model: 'small', ...fields });
  return { page, server };
}

async function anotherTab(page) {
  const tab = await page.context().newPage();
  await tab.goto(url);
  return tab;
}

async function addTwentyTurns(page) {
  await page.click('#fill');
  await page.click('#fill');
  await count(page).toBe(40);
}

/** Runs `action` in the page, and reloads before anything that it started can finish. */
const reloadAfter = (page, action) =>
  Promise.all([page.waitForEvent('load'), page.evaluate(`void setTimeout(() => { ${action}; location.reload(); })`)]);

describe('sending', () => {
  it('answers with no model, keeps line breaks, shows markup as text, and remembers it all', async () => {
    const page = await open(url);
    await page.fill('#text', '<b>Hello</b>\n\n  indented');
    await page.press('#text', 'Shift+Enter');
    await page.keyboard.type('end');
    await page.press('#text', 'Enter');
    await count(page).toBe(2);
    await page.reload();
    await texts(page).toEqual(['<b>Hello</b>\n\n  indented\nend', SCRIPTED]);
    expect(await page.innerText('#messages .text')).toContain('\n\n  indented\nend');
  });

  it('keeps a message, once, however soon the page is reloaded', async () => {
    const page = await open(url);
    const sent = Array.from({ length: 8 }, (_, i) => `Message ${i}`);
    for (const text of sent) {
      await page.fill('#text', text);
      await reloadAfter(page, "document.querySelector('#composer').requestSubmit()");
    }
    await expect.poll(() => page.locator('[data-role="user"] .text').allTextContents()).toEqual(sent);
  });

  it('leaves a message in the box if it cannot be saved', async () => {
    const page = await open(url);
    await page.evaluate(() => {
      Storage.prototype.setItem = () => {
        throw new DOMException('The quota has been exceeded.', 'QuotaExceededError');
      };
    });
    await say(page, 'Precious');
    await shown(page, '#error').toContain('quota');
    expect(await page.inputValue('#text')).toBe('Precious');
  });

  it('shows messages at once while the server is slow, and answers them in order', async () => {
    const { page, server } = await connected({ apiKey: ' made-up ' });
    await say(page, 'One');
    const first = await server.next();
    expect(first).toMatchObject({
      path: '/v1/chat/completions',
      headers: { authorization: 'Bearer made-up' },
      body: { model: 'small', stream: true, messages: [{ role: 'user', content: 'One' }] },
    });
    await say(page, 'Two');
    await texts(page).toEqual(['One', 'Two']);
    first.write(': keep-alive\n\ndata: {"choices":[{"delta":{"con');
    first.write('tent":"Ün"}}]}\r\n\r\n');
    await shown(page, '#draft').toBe('Ün');
    first.finish('o');
    (await server.next()).finish('Dos');
    await texts(page).toEqual(['One', 'Üno', 'Two', 'Dos']);
  });

  it('keeps an unanswered message and one sent meanwhile through a reload, and offers a retry', async () => {
    const { page, server } = await connected();
    await say(page, 'One');
    await server.next();
    await say(page, 'Two');
    await page.reload();
    // Either page may have asked for a reply to "Two" by now, which the second reload cuts off.
    await expect.poll(() => page.locator('#messages li:not([data-fate="waiting"])').count()).toBe(2);
    await page.reload();
    await visible(page, '#retry').toBe(true);
    const cutOff = server.calls.length;
    await page.click('#retry');
    await expect.poll(() => server.calls.length).toBe(cutOff + 1);
    const call = server.calls[cutOff];
    expect(call.body.messages).toEqual([{ role: 'user', content: 'One\n\nTwo' }]);
    call.finish('Both');
    await texts(page).toEqual(['One', 'Two', 'Both']);
    expect(await page.isVisible('#retry')).toBe(false);
  });

  it('says why a reply failed, and stores the message once however it is tried again', async () => {
    const { page, server } = await connected();
    const failures = [
      [(call) => call.json(401, { error: { message: 'Wrong key' } }), '401: Wrong key'],
      [(call) => call.json(200, {}), 'did not answer with a stream'],
      [(call) => call.event({ error: { message: 'Overloaded' } }), 'Overloaded'],
      [(call) => call.finish(), 'empty reply'],
      [(call) => [call.say('Half'), call.response.end()], 'ended before the reply did'],
    ];
    for (const [index, [fail, message]] of failures.entries()) {
      await (index % 2 ? page.click('#retry') : say(page, 'Hello'));
      fail(await server.next());
      await shown(page, '#error').toContain(message);
      await visible(page, '#retry').toBe(true);
      await texts(page).toEqual(['Hello']);
    }
    server.close();
    await page.click('#retry');
    await shown(page, '#error').toContain('Could not reach');
  });

  it('takes a whole endpoint URL, and gives a key to no other server', async () => {
    const { page } = await connected({ apiKey: 'for-the-first' });
    const second = await modelServer();
    await configure(page, { baseUrl: `${second.url}/chat/completions/` });
    await say(page, 'Hello');
    const { path, headers } = await second.next();
    expect([path, headers.authorization]).toEqual(['/v1/chat/completions', undefined]);
    expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain('for-the-first');
  });
});

describe('what the model was sent', () => {
  it('labels each message as the request that the server got has it', async () => {
    const { page, server } = await connected();
    await addTwentyTurns(page);
    await say(page, 'When do we reach Reims?');
    const call = await server.next();
    call.finish('Let me see.');
    await count(page).toBe(42);

    const request = call.body.messages.map(({ content }) => content).join('\n');
    const labelled = (await rows(page)).slice(0, -1);
    for (const { fate, text } of labelled) {
      if (fate === 'whole' || fate === 'recalled') expect(request).toContain(text);
      else expect(request).not.toContain(text);
    }
    const ofFate = (fate) => labelled.filter((row) => row.fate === fate);
    expect(ofFate('left-out').length).toBeGreaterThan(5);
    expect(ofFate('recalled')).toContainEqual({ fate: 'recalled', text: expect.stringContaining('reach Reims at') });
    // Each sample message opens with a sentence of its own.
    const isOpened = ({ text }) => request.includes(text.slice(0, text.indexOf('.')));
    expect(ofFate('left-out').filter(isOpened)).toEqual([]);
    expect(request).toContain('allergic to walnuts');
    expect(labelled.find(({ text }) => text.includes('walnuts')).fate).not.toBe('left-out');
    expect(await page.textContent('#status')).toMatch(/about \d{3} tokens, within the budget of 1,000/);
  });

  it('tells a shortened reply from a whole one, and a rule that is quoted in full from one that has left', async () => {
    const { page, server } = await connected({ budget: '800' });
    const rule = 'Never use emoji.';
    const long = (turn) => `Here is answer ${turn}.\n\n${'It goes on at some length about the matter. '.repeat(25)}`;
    const seen = new Set();
    for (let turn = 0; turn < 14 && seen.size < 2; turn++) {
      await say(
        page,
        turn === 1 ? rule : `Always tell me about topic ${turn}, and take care to explain all of its history.`,
      );
      const call = await server.next();
      call.finish(long(turn));
      await count(page).toBe(2 * turn + 2);
      const sent = call.body.messages.map(({ content }) => content);
      for (const { fate, text } of (await rows(page)).slice(0, -1)) {
        const isCutShort = sent.some((content) => content.length < text.length && text.startsWith(content.trim()));
        if (!fate.endsWith('recalled')) expect(fate === 'shortened', text).toBe(isCutShort);
        if (text === rule) expect(['whole', 'quoted', 'recalled'].includes(fate)).toBe(sent.join().includes(rule));
        if (fate === 'shortened' || fate === 'quoted') seen.add(fate);
      }
    }
    expect([...seen].sort()).toEqual(['quoted', 'shortened']);
  });

  it('follows its own welcome: the stand-in finds a turn that had left', async () => {
    const page = await open(url);
    const question = await page.textContent('#welcome i');
    await addTwentyTurns(page);
    await say(page, question);
    await count(page).toBe(42);
    expect((await rows(page)).at(-1).text).toContain('we reach Reims at 11:30');
  });

  it('says so when a request is over the budget', async () => {
    const page = await open(url);
    await say(page, 'Many words make a long message. '.repeat(700));
    await shown(page, '#status').toMatch(/about \d,\d{3} tokens, over the budget of 1,000/);
    expect(await page.isVisible('#excess')).toBe(true);
  });

  it('sends a pinned message whole, even one that had already left', async () => {
    const { page, server } = await connected();
    await addTwentyTurns(page);
    const index = (await rows(page)).findIndex(({ fate }, i) => fate === 'left-out' && i % 2 === 0);
    const item = page.locator('#messages li').nth(index);
    await item.locator('button').click();
    await expect.poll(() => item.locator('button').textContent()).toBe('Pinned');
    await say(page, 'Thanks');
    expect(JSON.stringify((await server.next()).body)).toContain(await item.locator('.text').textContent());
    await expect.poll(() => item.getAttribute('data-fate')).toBe('whole');
  });
});

describe('tabs and reloads', () => {
  it('draws a new tab while the server hangs, which can stop the reply or see its tab close', async () => {
    const { page, server } = await connected();
    await say(page, 'One');
    const call = await server.next();
    const other = await anotherTab(page);
    await texts(other).toEqual(['One']);
    call.say('So far');
    await shown(other, '#draft').toBe('So far');
    await other.click('#stop');
    await texts(page).toEqual(['One', 'So far']);

    await say(page, 'Two');
    await server.next();
    await visible(other, '#stop').toBe(true);
    await page.close();
    await visible(other, '#retry').toBe(true);
  });

  it('answers without waiting out a compaction that a reload cut off', async () => {
    const page = await open(url);
    await configure(page, { budget: '600' });
    // Reloads as soon as the record that starts a compaction has been committed, and lets nothing more be written.
    await page.evaluate(() => {
      const { add } = IDBObjectStore.prototype;
      IDBObjectStore.prototype.add = function (record, key) {
        if (record.includes('compaction/start')) {
          this.transaction.addEventListener('complete', () => {
            IDBObjectStore.prototype.get = () => new EventTarget();
            location.reload();
          });
        }
        return add.call(this, record, key);
      };
    });
    await Promise.all([page.waitForEvent('load'), page.click('#fill')]);
    await page.click('#retry');
    // The poll gives up before a lease of 30 seconds would lapse.
    await count(page).toBe(20);
  });

  it('stays deleted after a reload at once, with a reply on its way', async () => {
    const { page, server } = await connected();
    await say(page, 'Secret');
    (await server.next()).say('Half');
    await shown(page, '#draft').toBe('Half');
    await reloadAfter(page, "window.confirm = () => true; document.querySelector('#clear').click()");
    await visible(page, '#welcome').toBe(true);
    await say(page, 'Afresh');
    expect((await server.next()).body.messages).toEqual([{ role: 'user', content: 'Afresh' }]);
  });

  it('shows a change in another tab, a deletion too', async () => {
    const page = await open(url);
    const other = await anotherTab(page);
    await say(other, 'From one');
    await count(page).toBe(2);
    await say(page, 'From the other');
    await texts(other).toEqual(['From one', SCRIPTED, 'From the other', SCRIPTED]);
    await other.evaluate(() => Object.assign(window, { confirm: () => true }) && undefined);
    await other.click('#clear');
    await count(page).toBe(0);
    expect(await page.isVisible('#last-request')).toBe(false);
  });
});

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
