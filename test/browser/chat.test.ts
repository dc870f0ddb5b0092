import { describe, expect, it } from 'vitest';
import { useBrowser } from './browser.ts';
import { addTwentyTurns, anotherTab, chatIn, configure, count, say, shown, texts, visible } from './chat-page.ts';
import { modelServer } from './model-server.ts';

const open = useBrowser();
const { openChat, connected } = chatIn(open);
const SCRIPTED = expect.stringMatching(/^This reply is scripted/);

/** Runs `action` in the page, and reloads before anything that it started can finish. */
const reloadAfter = (page, action) =>
  Promise.all([page.waitForEvent('load'), page.evaluate(`void setTimeout(() => { ${action}; location.reload(); })`)]);

describe('sending', () => {
  it('answers with no model, keeps line breaks, shows markup as text, and remembers it all', async () => {
    const page = await openChat();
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
    const page = await openChat();
    const sent = Array.from({ length: 8 }, (_, i) => `Message ${i}`);
    for (const text of sent) {
      await page.fill('#text', text);
      await reloadAfter(page, "document.querySelector('#composer').requestSubmit()");
    }
    await expect.poll(() => page.locator('[data-role="user"] .text').allTextContents()).toEqual(sent);
  });

  it('leaves a message in the box if it cannot be saved', async () => {
    const page = await openChat();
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
      [(call) => call.json(400, [{ error: { code: 400, message: 'In a list' } }]), '400: In a list'],
      [(call) => call.json(422, { detail: [{ msg: 'Field required' }] }), '422: Field required'],
      [(call) => call.json(429, { error: { code: 'over_quota' } }), '429: over_quota'],
      [(call) => call.json(500, { error: { code: 7 } }), '500: {"error":{"code":7}}'],
      [(call) => call.text(503, 'text/plain', 'Loading the model'), '503: Loading the model'],
      [(call) => call.text(502, 'text/html', '<h1>No <b>upstream</b></h1>'), '502: No upstream'],
      [(call) => call.json(200, { error: 'No such model' }), 'Check the address. It said: No such model'],
      [(call) => call.event({ error: { type: 'server_error' } }), 'reported: server_error'],
      [(call) => call.write('data: Out of memory\n\n'), 'reported: Out of memory'],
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

  it('takes an error down once a later reply has come, in this tab or another', async () => {
    const { page, server } = await connected();
    await say(page, 'One');
    const first = await server.next();
    await say(page, 'Two');
    first.json(500, { error: 'Down' });
    await shown(page, '#error').toContain('Down');
    (await server.next()).finish('Both');
    await visible(page, '#error').toBe(false);

    await say(page, 'Three');
    (await server.next()).json(500, { error: 'Down again' });
    await shown(page, '#error').toContain('Down again');
    await (await anotherTab(page)).click('#retry');
    (await server.next()).finish('Up');
    await visible(page, '#error').toBe(false);
  });

  it('marks a reply that was stopped, cut off or interrupted, for good, and offers another in its place', async () => {
    const { page, server } = await connected();
    const endWith = (reason) => (call) => {
      call.event({ choices: [{ delta: {}, finish_reason: reason }] });
      call.response.end();
    };
    const endings = [
      [() => page.click('#stop'), 'you stopped'],
      [endWith('length'), 'length limit'],
      [endWith('content_filter'), 'content filter'],
      [() => page.reload(), 'interrupted'],
    ];
    await say(page, 'Hello');
    for (const [round, [end, label]] of endings.entries()) {
      const call = await server.next();
      expect(call.body.messages).toEqual([{ role: 'user', content: 'Hello' }]);
      call.say(`Half ${round}`);
      await shown(page, '#draft').toBe(`Half ${round}`);
      await end(call);
      await shown(page, '[data-role="assistant"] .ending').toContain(label);
      await page.reload();
      await texts(page).toEqual(['Hello', `Half ${round}`]);
      await shown(page, '[data-role="assistant"] .ending').toContain(label);
      await (label === 'interrupted' ? say(page, 'Go on') : page.click('#retry'));
    }
    const call = await server.next();
    expect(call.body.messages[1]).toEqual({ role: 'assistant', content: 'Half 3' });
    call.finish('Whole');
    await count(page).toBe(4);
    expect([await page.textContent('li:last-child .ending'), await page.isVisible('#retry')]).toEqual(['', false]);
  });

  it('keeps what is typed through a reload, until it is sent', async () => {
    const page = await openChat();
    await page.fill('#text', 'Half a\nthought');
    await page.reload();
    expect(await page.inputValue('#text')).toBe('Half a\nthought');
    await page.press('#text', 'Enter');
    await page.reload();
    expect(await page.inputValue('#text')).toBe('');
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

  it('sends a message that was queued in a tab which then closed', async () => {
    const { page, server } = await connected();
    await say(page, 'One');
    const first = await server.next();
    const other = await anotherTab(page);
    await say(other, 'Two');
    await texts(page).toEqual(['One', 'Two']);
    await other.close();
    first.finish('Uno');
    (await server.next()).finish('Dos');
    await texts(page).toEqual(['One', 'Uno', 'Two', 'Dos']);
    expect(server.calls).toHaveLength(2);
  });

  it('answers without waiting out a compaction that a reload cut off', async () => {
    const page = await openChat();
    await addTwentyTurns(page);
    // Reloads as soon as the record that starts a compaction has been committed, and lets nothing more be written.
    await page.evaluate(() => {
      const { add } = IDBObjectStore.prototype;
      IDBObjectStore.prototype.add = function (record, key) {
        if (String(record).includes('compaction/start')) {
          this.transaction.addEventListener('complete', () => {
            IDBObjectStore.prototype.get = () => new EventTarget();
            location.reload();
          });
        }
        return add.call(this, record, key);
      };
    });
    await Promise.all([page.waitForEvent('load'), say(page, 'Hello')]);
    await page.click('#retry');
    // The poll gives up before a lease of 30 seconds would lapse.
    await count(page).toBe(42);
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
    const page = await openChat();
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
