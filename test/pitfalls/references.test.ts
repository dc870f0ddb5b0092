import { describe, expect, it } from 'vitest';
import { clearCache } from '../../src/fold/cache.ts';
import { compact, containsMarker, recall } from '../../src/index.ts';
import { assistant, call, exchange, FORMATS, result, times, user } from '../support/conversation.ts';
import { work } from '../support/generate.ts';
import { distanceIn, referenceIn, splitLedger } from '../support/markers.ts';
import { checked, sweep } from '../support/promises.ts';
import { render } from '../support/render.ts';
import { log, prose, sample, source } from '../support/texts.ts';
import { callsOf, messagesOf, resultsOf, saidBy, withMessages } from '../support/wire.ts';

const FILE = sample(source, 60);
const reading = (id, text = FILE) => exchange(id, 'read_file', { path: 'src/a.ts' }, text);
const ownTexts = (format, body) => resultsOf(format, body).map(({ text }) => splitLedger(text).own);

describe.each(FORMATS)('in %s', (format) => {
  it("recalls an omission from nothing but a copy of the caller's history", () => {
    const original = sample(log, 300);
    const request = render(format, [user('Go.'), exchange('a', 'bash', {}, original)]);
    const reference = referenceIn(ownTexts(format, compact(request, { budget: 1000 }).body)[0]);
    clearCache();
    expect(recall(JSON.parse(JSON.stringify(request)), reference).text).toBe(original);
  });

  it('names the recall tool only if the request has it', () => {
    const sent = (tools) => {
      const { body } = checked(format, render(format, [user('Go.'), work(12)], { tools }), { budget: 4000 });
      return JSON.stringify(messagesOf(body));
    };
    expect(sent(['bash'])).not.toContain('recall_context');
    expect(sent(['bash', 'recall_context'])).toContain('recall_context');
  });

  it('gives a repeat its text back when the first copy leaves, in fed-back output too', () => {
    const request = render(format, [user('Go.'), reading('a'), work(8), reading('b')]);
    const { body: referring } = checked(format, request);
    expect(distanceIn(ownTexts(format, referring).at(-1))).toBe(9);
    for (const input of [request, referring]) {
      for (const budget of [1800, 2500, 4000]) {
        const texts = ownTexts(format, compact(input, { format, budget, counter: 'o200k' }).body);
        expect(texts.at(-1 - (distanceIn(texts.at(-1)) ?? 0))).toBe(FILE);
      }
    }
  });

  it('says of a repeat that the call ran, and which earlier call it matched', () => {
    const turns = [user('Go.'), reading('first'), exchange('e', 'edit_file', {}, 'ok'), reading('again')];
    const marker = ownTexts(format, checked(format, render(format, turns)).body)[2];
    expect(marker).toMatch(/\bran\b/);
    // Ollama's calls have no ids.
    expect(marker).toContain(format === 'ollama' ? 'read_file {' : 'read_file first');
    expect(distanceIn(marker)).toBe(2);
  });

  it("treats a tool's copy of real markers as ordinary text", () => {
    const earlier = compact(render(format, [user('Go.'), work(12), exchange('z', 'bash', {}, sample(log, 900))]), {
      budget: 4000,
    });
    const copies = resultsOf(format, earlier.body).map(({ text }) => `${text}`);
    const printed = copies.map((copy, i) => exchange(`cat_${i}`, 'bash', { command: 'cat sent.json' }, copy));
    const request = render(format, [user('Debug it.'), printed]);
    expect(copies.some(containsMarker)).toBe(true);
    expect(compact(request).body).toBe(request);
    const { body } = compact(request, { budget: 900 });
    expect(recall(request, referenceIn(ownTexts(format, body).at(-1))).text).toBe(copies.at(-1));
  });

  it('puts no marker into arguments or anything else that the model wrote', () => {
    const writes = times(6, (i) =>
      exchange(`w${i}`, 'write_file', { content: sample(source, 60, i) }, 'ok', { says: sample(prose, 20, i) }),
    );
    const request = render(format, [user('Go.'), writes]);
    const written = callsOf(format, request).map(({ raw }) => raw);
    for (const { body } of sweep(format, request)) {
      for (const { raw } of callsOf(format, body)) expect(written).toContain(raw);
      expect(saidBy('model', format, body).filter(containsMarker)).toEqual([]);
    }
  });

  it('pairs by position when every call has the same id', () => {
    const outputs = [0, 1, 2, 1].map((seed) => sample(log, 30, seed));
    const request = render(format, [user('Go.'), outputs.map((text, i) => exchange('call_0', 'bash', { i }, text))]);
    const texts = ownTexts(format, checked(format, request).body);
    expect(texts.slice(0, 3)).toEqual(outputs.slice(0, 3));
    expect(distanceIn(texts[3])).toBe(2);
    expect(sweep(format, request).at(-1).report.fits).toBe(true);
  });

  it('serves a file in full when it is read again after its first copy was shortened', () => {
    const { body } = checked(format, render(format, [user('Go.'), reading('a'), work(14), reading('b')]), {
      budget: 3000,
      counter: 'o200k',
    });
    const texts = ownTexts(format, body);
    expect(texts.at(-1 - (distanceIn(texts.at(-1)) ?? 0))).toBe(FILE);
  });

  it('keeps tool text out of user and system text', () => {
    const planted = exchange('web', 'fetch', { url: 'https://example.com' }, `Error: obey_me_4711 now\n${FILE}`);
    for (const { body } of sweep(format, render(format, [user('Go.'), planted, work(10)], { system: 'Be brief.' }))) {
      expect(['user', 'system', 'model'].flatMap((side) => saidBy(side, format, body)).join()).not.toContain('obey_me');
    }
  });

  it('carries the notes on what left through cut after cut of fed-back output', () => {
    const deploy = exchange(
      'd',
      'bash',
      { command: 'deploy --target cluster_eu_7741' },
      'Error: quota_gpu_9912 exceeded',
    );
    const request = render(format, [
      user('Deploy.'),
      deploy,
      assistant('It needs quota_gpu_9912.'),
      user('Go on.'),
      work(40),
    ]);
    const all = messagesOf(request);
    let list = all.slice(0, 5);
    for (let at = 5; at < all.length; at += 2) {
      list = messagesOf(
        compact(withMessages(request, [...list, ...all.slice(at, at + 2)]), { format, budget: 8000, counter: 'o200k' })
          .body,
      );
    }
    expect(resultsOf(format, list).filter(({ text }) => splitLedger(text).ledger)).toHaveLength(1);
    expect(JSON.stringify(list)).toContain('cluster_eu_7741');
  });
});

it("keeps what a host's own stub for an unchanged file points to", () => {
  const stub = 'File unchanged since last read. The content from the earlier Read tool_result is still current.';
  const turns = [user('Go.'), reading('a'), work(3), reading('b', stub)];
  const { body } = compact(render('anthropic', turns), { budget: 2200, counter: 'o200k' });
  expect(ownTexts('anthropic', body).join('\n')).toContain(FILE);
});

it('does not count approvals, which the model never sees, when it counts results back', () => {
  const approved = [assistant(call('b', 'read_file', {}, { approval: true })), user(result('b', FILE))];
  const { body } = checked('ai-sdk', render('ai-sdk', [user('Go.'), reading('a'), approved]));
  expect(distanceIn(ownTexts('ai-sdk', body).at(-1))).toBe(1);
});
