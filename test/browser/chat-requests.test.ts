import { describe, expect, it } from 'vitest';
import { useBrowser } from './browser.ts';
import { addTwentyTurns, chatIn, count, rows, say, shown, visible } from './chat-page.ts';

const open = useBrowser();
const { openChat, connected } = chatIn(open);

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
      if (['whole', 'recalled', 'quoted'].includes(fate)) expect(request).toContain(text);
      else expect(request).not.toContain(text);
    }
    const ofFate = (fate) => labelled.filter((row) => row.fate === fate);
    expect(ofFate('left-out').length).toBeGreaterThan(5);
    expect(ofFate('recalled')).toContainEqual({ fate: 'recalled', text: expect.stringContaining('Reims') });
    expect(request).toContain('reach Reims at');
    // Each sample message opens with a sentence of its own.
    const isOpened = ({ text }) => request.includes(text.slice(0, text.indexOf('.')));
    expect(ofFate('left-out').filter(isOpened)).toEqual([]);
    expect(request).toContain('allergic to walnuts');
    expect(labelled.find(({ text }) => text.includes('walnuts')).fate).not.toBe('left-out');
    expect(await page.textContent('#status')).toMatch(/about \d{3} tokens, within the budget of 1,000/);
  });

  it('tells a shortened reply from a whole one, and cuts none in the middle of a word', async () => {
    const { page, server } = await connected({ budget: '800' });
    const long = (turn) => `Answer ${turn} ${'meanders interminably, '.repeat(turn % 2 ? 60 : 6)}and ends.`;
    const seen = new Set();
    for (let turn = 0; turn < 10; turn++) {
      await say(page, `Tell me about topic ${turn}.`);
      const call = await server.next();
      call.finish(long(turn));
      await count(page).toBe(2 * turn + 2);
      const replies = call.body.messages.filter(({ role }) => role === 'assistant').map(({ content }) => content);
      for (const reply of replies) expect(reply).toMatch(/(meanders|interminably|and|ends)\P{L}*(\[.*\])?$/u);
      for (const { fate, text } of (await rows(page)).filter((_, index) => index % 2 && index < 2 * turn)) {
        const sent = replies.find((reply) => reply.startsWith(text.slice(0, 9)));
        if (!fate.endsWith('recalled')) expect(fate === 'shortened', text).toBe(sent !== undefined && sent !== text);
        expect(fate === 'whole', text).toBe(sent === text);
        seen.add(fate);
      }
    }
    expect(seen.size).toBeGreaterThan(1);
  });

  it('reports no request that was not sent', async () => {
    const { page, server } = await connected();
    await addTwentyTurns(page);
    server.close();
    expect(await page.isVisible('#last-request')).toBe(false);
    await say(page, 'Hello');
    await shown(page, '#error').toContain('Could not reach');
    await visible(page, '#last-request').toBe(false);
    expect(new Set((await rows(page)).map(({ fate }) => fate))).toEqual(new Set(['new']));
  });

  it('follows its own welcome: the stand-in finds what had left', async () => {
    const page = await openChat();
    const questions = [
      [await page.textContent('#welcome i'), 'we reach Reims at 11:30'],
      ['What am I allergic to?', 'allergic to walnuts'],
      ['What is our booking number?', 'TRIP-4128'],
      ['Do I have an allergy?', 'allergic to walnuts'],
      ['What am I allergic to?', 'allergic to walnuts'],
    ];
    await addTwentyTurns(page);
    expect(await page.isVisible('#welcome')).toBe(false);
    for (const [asked, [question, answer]] of questions.entries()) {
      await say(page, question);
      await count(page).toBe(42 + 2 * asked);
      expect((await rows(page)).at(-1).text).toContain(answer);
    }
  });

  it('says so when a request is over the budget', async () => {
    const page = await openChat();
    await say(page, 'Many words make a long message. '.repeat(700));
    await shown(page, '#status').toMatch(/about \d,\d{3} tokens, over the budget of 1,000/);
    expect(await page.isVisible('#excess')).toBe(true);
  });

  it('sends messages whole that had left and are pinned at the very moment of sending', async () => {
    const { page, server } = await connected();
    await addTwentyTurns(page);
    await say(page, 'Hello');
    (await server.next()).finish('Hi');
    await count(page).toBe(42);
    const before = await rows(page);
    const indices = before.flatMap(({ fate }, index) => (fate === 'left-out' ? index : [])).slice(0, 4);
    await page.fill('#text', 'Thanks');
    await page.evaluate((all) => {
      for (const index of all) document.querySelector(`#messages [value="${index}"]`).click();
      document.querySelector('#composer').requestSubmit();
    }, indices);
    const call = await server.next();
    expect([indices.length, await page.isVisible('#error')]).toEqual([4, false]);
    call.finish('Welcome');
    await count(page).toBe(44);
    for (const index of indices) {
      expect(JSON.stringify(call.body)).toContain(before[index].text);
      expect((await rows(page))[index].fate).toBe('whole');
    }
  });
});
