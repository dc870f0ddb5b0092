import { describe, expect, it } from 'vitest';
import { compact, score } from '../../src/index.ts';
import { chat, later, resultOf } from '../passes/shown.ts';
import { assistant, exchange, system, times, user } from '../support/conversation.ts';
import { work } from '../support/generate.ts';
import { splitLedger } from '../support/markers.ts';
import { render } from '../support/render.ts';
import { log, prose, sample } from '../support/texts.ts';

const look = (id, text) => exchange(id, `look_${id}`, {}, text);

describe('signals', () => {
  it('halves recency every 12 messages, or as told', () => {
    const request = chat(later(12));
    expect([24, 12, 0].map((at) => score(request)[at].recency)).toEqual([1, 0.5, 0.25]);
    expect(score(request, { halfLife: 24 })[0].recency).toBe(0.5);
  });

  it.each([
    ['English', 'Why does the invoice total drift?', 'The invoice total is rounded twice.', 'The logo is blue.'],
    ['Japanese', '請求書の合計がずれる理由は？', '請求書の合計は二回丸められる。', '今日は晴れです。'],
    ['Chinese', '发票总额为什么不对？', '发票总额被四舍五入了两次。', '今天天气很好。'],
  ])('finds what bears on the task in %s', (_, task, bearing, other) => {
    const scores = score(render('openai-chat', [user(task), look('a', bearing), look('b', other)]));
    expect(scores[2].relevance).toBe(1);
    expect(scores[4].relevance).toBeLessThan(0.3);
  });

  it("measures relevance against the caller's goal", () => {
    const scores = score(chat(look('a', 'The nightly import stalls.'), look('b', 'Logo colours.')), { goal: 'logo' });
    expect([scores[2].relevance, scores[4].relevance]).toEqual([0, 1]);
  });

  it('gives utility for a rare name that a later call uses, and little for one that is everywhere', () => {
    const others = times(8, (i) => look(`o${i}`, `project_root holds part ${i}`));
    const use = exchange('u', 'open', { path: 'project_root/lease_timer.ts' }, 'ok');
    const scores = score(chat(look('a', 'project_root has lease_timer.ts'), others, use));
    expect(scores[2].utility).toBeGreaterThan(0.3);
    expect(scores[4].utility).toBeLessThan(0.01);
  });

  it('marks the older of two near-equal results as redundant', () => {
    const text = sample(log, 60);
    const request = chat(look('a', text), look('b', sample(log, 60, 1)), look('c', `${text}\none more line`));
    const [older, other, newer] = [2, 4, 6].map((at) => score(request)[at].redundancy);
    expect(older).toBeGreaterThan(0.9);
    expect([other, newer]).toEqual([0, 0]);
  });

  it('adds the signals by their weights', () => {
    const weights = { recency: 2, relevance: 3, utility: 5, redundancy: 7 };
    const text = sample(log, 60);
    for (const each of score(chat(look('a', text), look('b', text), later(2)), { weights })) {
      expect(each.score).toBeCloseTo(2 * each.recency + 3 * each.relevance + 5 * each.utility - 7 * each.redundancy);
    }
  });
});

describe('protections', () => {
  it('names the protection of each message', () => {
    const request = render('openai-chat', [
      [system('Be brief.'), user('Start.'), look('a', 'one'), assistant('Done.')],
      [user('More.'), look('b', 'two'), assistant('Done.'), user('Again.'), look('c', 'three')],
    ]);
    expect(score(request, { pins: [7], recent: 1 }).map((each) => each.protection)).toEqual([
      ...['system-floor', 'user', undefined, undefined, undefined],
      ...['retain', 'pair', 'retain', undefined, 'user', 'recent', 'recent'],
    ]);
  });

  it('keeps the whole of the reply that the live request answers, however long the work goes on', () => {
    const proposal = `There are two ways to fix the import, and both are safe. ${sample(prose, 15)} Second: raise the lease.`;
    const { body, report } = compact(chat(assistant(proposal), user('Do the second one.'), work(60)), { budget: 8000 });
    expect(report.cuts.length).toBeGreaterThan(2);
    expect(body.messages.map((message) => message.content)).toContain(proposal);
  });

  it('keeps an old result that bears on the goal over newer ones that do not', () => {
    const bearing = `Zebra crossings are painted on Tuesdays. ${sample(prose, 20)}`;
    const request = chat(
      look('a', bearing),
      times(30, (i) => look(`n${i}`, sample(prose, 20, i + 1))),
    );
    const options = { budget: 6000, counter: 'o200k', disable: ['ledger'], weights: { relevance: 2 } };
    expect(splitLedger(resultOf(compact(request, { ...options, goal: 'zebra crossings' }), 'a')).own).toBe(bearing);
    expect(resultOf(compact(request, { ...options, goal: 'giraffes' }), 'a')).toBeUndefined();
  });
});
