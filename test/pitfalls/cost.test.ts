import { describe, expect, it } from 'vitest';
import { compact, countRequest } from '../../src/index.ts';
import { exchange, FORMATS, text, user } from '../support/conversation.ts';
import { work } from '../support/generate.ts';
import { checked, sweep } from '../support/promises.ts';
import { render } from '../support/render.ts';
import { log, prose, sample } from '../support/texts.ts';
import { cacheMarkersOf, messagesOf, requestsOf, resultsOf } from '../support/wire.ts';

const bytesOf = (body) => JSON.stringify(messagesOf(body)).slice(0, -1);

describe.each(FORMATS)('in %s', (format) => {
  it('sends each request as a byte prefix of the next, but for a few declared cuts', () => {
    const requests = requestsOf(render(format, [user('Go.'), work(60, { lines: 15 })]));
    const outcomes = requests.map((request) => compact(request, { budget: 8000, counter: 'o200k' }));
    const rewrites = outcomes.filter(({ body }, i) => i && !bytesOf(body).startsWith(bytesOf(outcomes[i - 1].body)));
    const { cuts } = outcomes.at(-1).report;
    expect(rewrites.map(({ report }) => report.sources.at(-1) + 1)).toEqual(cuts);
    expect(cuts.length).toBeGreaterThan(0);
    expect(cuts.length).toBeLessThan(8);
  });

  it('renders an oversized result the same way as small messages are added after it', () => {
    const turns = [user('Go.'), exchange('big', 'bash', {}, sample(log, 2000)), work(3, { lines: 1 })];
    const shown = requestsOf(render(format, turns))
      .slice(1)
      .map((request) => resultsOf(format, checked(format, request, { budget: 8000 }).body)[0].text);
    expect(new Set(shown).size).toBe(1);
  });

  it('claims only the saving between what it was given and what it returns', () => {
    const request = render(format, [user('Go.'), work(10)], { system: 'Be brief.', tools: ['bash'] });
    for (const { body, report } of sweep(format, request)) {
      const saved = report.edits.reduce((sum, edit) => sum + edit.tokensSaved, 0);
      expect(saved).toBe(countRequest(request).total - countRequest(body).total);
    }
  });
});

it.each(['anthropic', 'ai-sdk'])('keeps a one-hour cache marker in %s, whatever becomes of its block', (format) => {
  const cache = { type: 'ephemeral', ttl: '1h' };
  const marked = exchange('doc', 'read_file', { path: 'a.log' }, sample(log, 200), { cache });
  for (const { body } of sweep(format, render(format, [user('Go.'), work(2), marked, work(8, { from: 2 })]))) {
    expect(cacheMarkersOf(body)).toEqual([cache]);
  }
});

it('never carries a short-lived cache marker ahead of a one-hour one', () => {
  const says = text('Reading.', { cache: { type: 'ephemeral', ttl: '1h' } });
  const marked = exchange('b', 'bash', {}, sample(log, 90), { cache: { type: 'ephemeral' } });
  const turns = [user('Go.'), { role: 'assistant', blocks: [says] }, marked, work(8)];
  for (const { body } of sweep('anthropic', render('anthropic', turns))) expect(cacheMarkersOf(body)[0].ttl).toBe('1h');
});

it('cuts at the same points when a timestamp in the system text changes', () => {
  const cutsAt = (time) => {
    const request = render('anthropic', [user('Go.'), work(60)], { system: `${sample(prose, 30)} It is ${time}.` });
    return compact(request, { budget: 16_000 }).report.cuts;
  };
  expect(cutsAt('09:05')).not.toEqual([]);
  expect(cutsAt('Thursday 17:45:59')).toEqual(cutsAt('09:05'));
});
