import { describe, expect, it } from 'vitest';
import { compact, countRequest, countTokens } from '../../src/index.ts';
import { assistant, exchange, FORMATS, image, png, times, user } from '../support/conversation.ts';
import { work } from '../support/generate.ts';
import { checked, sweep } from '../support/promises.ts';
import { render } from '../support/render.ts';
import { japanese, sample } from '../support/texts.ts';
import { messagesOf, resultsOf, saidBy } from '../support/wire.ts';

describe.each(FORMATS)('in %s', (format) => {
  it('never cuts inside a character', () => {
    for (const lead of ['', 'a']) {
      const line = `${lead}${'😀'.repeat(1500)}`;
      const turns = [
        user('Go.'),
        assistant(line),
        user('More.'),
        exchange('a', 'bash', { command: line }, line),
        exchange('b', 'cat', {}, `x${line}`),
      ];
      for (const { body } of sweep(format, render(format, turns))) {
        const texts = [...resultsOf(format, body).map(({ text }) => text), ...saidBy('model', format, body)];
        expect(texts.filter((text) => !text.isWellFormed())).toEqual([]);
      }
    }
  });

  it('treats half a character in the input the same on both engines', () => {
    const broken = times(200, (i) => `\x1b[1mline ${i}\x1b[0m \ud83d end`).join('\n');
    const request = render(format, [user('Go \udc00.'), exchange('a', 'bash', {}, broken), work(2)]);
    for (const budget of [undefined, 1500]) {
      const [wasm, js] = ['wasm', 'js'].map((engine) => compact(request, { budget, engine }).body);
      expect(js).toEqual(wasm);
      expect(saidBy('user', format, wasm)[0]).toBe('Go \udc00.');
    }
  });

  it('holds Japanese to the budget by its tokens, not its length', () => {
    const text = sample(japanese, 70);
    const { body } = checked(format, render(format, [user('読んで。'), exchange('a', 'cat', {}, text)]), {
      budget: 400,
    });
    expect(text.length / 4).toBeLessThan(400);
    expect(countTokens(resultsOf(format, body)[0].text)).toBeLessThan(400);
  });

  it('prices a payload as an image when it is one, and as text when it is text', () => {
    const payload = png(1000, 1000, 300_000);
    const picture = render(format, [user(image(payload), 'What is this?')]);
    expect(countRequest(picture, { format }).total).toBeLessThan(2000);
    expect(compact(picture, { format, budget: 2000 }).body).toBe(picture);
    expect(countRequest(render(format, [user(payload)])).total).toBeGreaterThan(payload.length / 2);
  });

  it('counts the text of a special token as ordinary text', () => {
    const request = render(format, [user('<|im_start|>'), exchange('a', 'cat', {}, '<|endoftext|>')]);
    expect(countRequest(request, { counter: 'o200k' }).breakdown.results).toBe(7);
  });

  it('ignores a usage figure on a message, and counts system text and tools', () => {
    const turns = [
      user('Hi.'),
      { ...assistant('Hello.'), extra: { usage: { input_tokens: 170_000 } } },
      user('Go on.'),
    ];
    const request = render(format, turns, { system: 'Be brief.', tools: ['bash'] });
    const { system, tools } = countRequest(request, { format }).breakdown;
    expect(compact(request, { format, budget: 3000 }).body).toBe(request);
    expect(Math.min(system, tools)).toBeGreaterThan(0);
    expect(messagesOf(request).some(({ usage }) => usage)).toBe(true);
  });
});
