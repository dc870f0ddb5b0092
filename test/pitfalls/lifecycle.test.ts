import { describe, expect, it } from 'vitest';
import { clearCache } from '../../src/fold/cache.ts';
import { compact } from '../../src/index.ts';
import { assistant, call, exchange, FORMATS, result, times, user } from '../support/conversation.ts';
import { work } from '../support/generate.ts';
import { splitAdditions } from '../support/markers.ts';
import { checked, sweep } from '../support/promises.ts';
import { render } from '../support/render.ts';
import { log, prose, sample } from '../support/texts.ts';
import { messagesOf, read, requestsOf, resultsOf, saidBy } from '../support/wire.ts';

describe.each(FORMATS)('in %s', (format) => {
  it('says that it cannot fit, with the floor and its cause, and goes no further when asked again', () => {
    const long = sample(prose, 300);
    const tools = times(100, (i) => `tool_${i}`);
    const memory = exchange('m', 'memory', {}, long);
    const cases = [
      ['system', render(format, [user('Go.'), work(4)], { system: long })],
      ['tools', render(format, [user('Go.'), work(4)], { tools })],
      ['user', render(format, [user(long), work(4)])],
      ['pins', render(format, [user('Go.'), memory, work(4)])],
      ['last-exchange', render(format, [user('Go.'), work(4), exchange('w', 'write', { long }, 'ok')])],
    ];
    for (const [cause, request] of cases) {
      const options = { format, budget: 1500, pinTools: ['memory'] };
      const { body, report } = checked(format, request, options);
      expect(report).toMatchObject({ fits: false, floor: { cause, tokens: report.tokensAfter } });
      expect(compact(body, options).body).toBe(body);
    }
  });

  it('keeps a rule from the system text, a user turn or a pinned result through a hundred turns', () => {
    const memory = `Never push to main.\n${sample(log, 30)}`;
    const opening = [user('Hi.'), assistant('Hello.'), user('Look around.'), exchange('m', 'memory', {}, memory)];
    const turns = [opening, assistant('Done.'), user('Do not touch vendor/.'), work(100, { lines: 10 })];
    const request = render(format, turns, { system: 'Use tabs.' });
    const at = read(format, request).findIndex(({ items }) => items[0].text === memory);
    for (const pins of [
      { pinTools: ['memory'] },
      { pins: [at] },
      { pin: ({ text }) => text.startsWith('Never push') },
    ]) {
      const { body, report } = checked(format, request, { budget: 4000, ...pins });
      expect(report.fits).toBe(true);
      expect(JSON.stringify(body)).toContain('Use tabs.');
      expect(saidBy('user', format, body)).toContain('Do not touch vendor/.');
      expect(resultsOf(format, body)[0].text).toBe(memory);
    }
  });

  it('keeps each request with its answer, and the live one last', () => {
    const tasks = times(8, (i) => [
      user(`Do task ${i}.`),
      work(2, { from: 2 * i }),
      assistant(`Task ${i} is done. ${sample(prose, 20, i)}`),
    ]);
    for (const { body } of sweep(format, render(format, [tasks, user('Do task 8.')]))) {
      const asked = saidBy('user', format, body).flatMap((text) => splitAdditions(text).own || []);
      const answered = saidBy('model', format, body).map((text) => `Do task ${text[5]}.`);
      expect(asked).toEqual([...answered, 'Do task 8.']);
    }
  });

  it('keeps the request that is being worked on, however much the host says beside results', () => {
    const reminder = `<system-reminder>${sample(prose, 3)}</system-reminder>`;
    const steps = times(120, (i) => [assistant(call(`c${i}`, 'bash', { i })), user(result(`c${i}`, 'ok'), reminder)]);
    const request = render(format, [user('Hi.'), assistant('Hello.'), user('Port the parser.'), steps]);
    expect(saidBy('user', format, checked(format, request, { budget: 4000 }).body)).toContain('Port the parser.');
  });

  it("keeps the user's first request when the assistant spoke first", () => {
    const chat = times(100, (i) => [assistant(sample(prose, 5, i)), user(sample(prose, 3, i))]);
    const request = render(format, [assistant('Welcome!'), user('Plan my trip.'), chat]);
    expect(saidBy('user', format, checked(format, request, { budget: 2000 }).body)).toContain('Plan my trip.');
  });

  it('accounts for every message once: as kept or as removed', () => {
    for (const request of requestsOf(render(format, [user('Go.'), work(20)]))) {
      const { sources, edits } = compact(request, { budget: 4000 }).report;
      const removed = edits.filter(({ action }) => action === 'removed').map(({ message }) => message);
      const all = [...sources.filter((source) => source >= 0), ...removed].sort((a, b) => a - b);
      expect(all).toEqual([...messagesOf(request).keys()]);
    }
  });

  it('follows an edit of an early message, and a rewind to before the cut', () => {
    const conversation = (rule) => render(format, [user('Go.'), assistant('How?'), user(rule), work(12)]);
    const options = { budget: 4000 };
    compact(conversation('Use npm.'), options);
    const edited = compact(conversation('Use pnpm.'), options);
    const [, , rewound] = requestsOf(conversation('Use npm.'));
    expect(compact(rewound, options).body).toBe(rewound);
    expect(saidBy('user', format, edited.body)).toContain('Use pnpm.');
    clearCache();
    expect(edited).toEqual(compact(conversation('Use pnpm.'), options));
  });

  it('never shortens a long first message that has not been answered', () => {
    const request = render(format, [user(sample(prose, 3000))]);
    const { body, report } = compact(request, { budget: 8000 });
    expect(body).toBe(request);
    expect(report).toMatchObject({ fits: false, floor: { cause: 'user' } });
  });
});
