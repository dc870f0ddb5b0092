// What one cut keeps, and where its notes stand.
import { describe, expect, it } from 'vitest';
import { compactWith } from '../../src/fold/compact.ts';
import { compact, countRequest, recall } from '../../src/index.ts';
import { o200k } from '../../src/tokens/o200k.ts';
import { assistant, call, exchange, FORMATS, result, thinking, times, user } from '../support/conversation.ts';
import { render } from '../support/render.ts';
import { prose, sample, source } from '../support/texts.ts';
import { violations } from '../support/validate.ts';
import { messagesOf, requestsOf, resultsOf, saidBy, withMessages } from '../support/wire.ts';

const page = (i) => `Page ${i} begins.\n${sample(prose, 40, i)}`;
const fetches = (from, count) =>
  times(count, (i) => exchange(`c${from + i}`, 'fetch', { page: from + i }, page(from + i)));
const reply = (i) => `Report ${i}. ${sample(prose, 12, i)}`;
const turns = (count, steps = 10) =>
  times(count, (i) => [user(`Please look into matter ${i}.`), fetches(i * steps, steps), assistant(reply(i))]);

/** The request with one cut, made at its end. */
function cutOnce(request, options, additions) {
  const end = messagesOf(request).length;
  return compactWith(o200k, request, { counter: 'o200k', since: end - 1, ...options }, additions);
}
const notesIn = (format, body) =>
  resultsOf(format, body).find(({ text }) => text.startsWith('[contextfold: notes'))?.text;

describe('a cut', () => {
  const history = render('anthropic', [turns(16), user('And the last one.'), fetches(160, 60)]);
  const wholeReplies = (budget) => {
    const said = saidBy('model', 'anthropic', cutOnce(history, { budget }).body);
    return times(16, (i) => said.includes(reply(i)));
  };

  it('keeps every reply whole where there is room, and otherwise the newest', () => {
    expect(wholeReplies(60_000)).toEqual(times(16, () => true));
    const few = wholeReplies(12_000);
    expect([few[0], few[15]]).toEqual([false, true]);
  });

  it('keeps the replies whole beside a new result that is too large anyway', () => {
    const huge = exchange('h', 'fetch', { page: 'all' }, sample(prose, 3000));
    const { body, report } = compact(render('anthropic', [turns(2), user('Read it all.'), huge]), { budget: 20_000 });
    expect(report.fits).toBe(true);
    expect(saidBy('model', 'anthropic', body)).toEqual([reply(0), reply(1)]);
  });

  it('leaves a small budget room for the next step, however much the ledger could use', () => {
    const steps = times(30, (i) => exchange(`s${i}`, 'fetch', { page: i }, sample(prose, 70, i)));
    const requests = requestsOf(render('anthropic', [user('Go.'), steps]));
    const budget = 5 * Math.ceil(countRequest(requests.at(-1)).total / 30);
    const cuts = requests.filter((each) => compact(each, { budget }).report.cuts.at(-1) === each.messages.length);
    expect(cuts.length).toBeLessThan(18);
  });

  it('quotes no reply in its notes', () => {
    expect(notesIn('anthropic', cutOnce(history, { budget: 12_000 }).body)).not.toMatch(/Report \d/);
  });

  it('keeps more of the latest steps word for word as the room grows, without a gap', () => {
    const stretch = (budget) => {
      const kept = resultsOf('anthropic', cutOnce(history, { budget }).body).map(({ text }) => text);
      for (const [back, text] of kept.toReversed().entries()) expect(text.endsWith(page(219 - back))).toBe(true);
      return kept.length;
    };
    expect(stretch(90_000)).toBeGreaterThan(3 * stretch(12_000));
  });

  it('gives each removed call a reference that returns the call and its result', () => {
    const lines = [
      ...notesIn('anthropic', cutOnce(history, { budget: 90_000 }).body).matchAll(/^\[(m\S+)\] fetch {page: (\d+)}/gm),
    ];
    expect(lines.length).toBe(220 - resultsOf('anthropic', cutOnce(history, { budget: 90_000 }).body).length);
    for (const [, reference, number] of lines) {
      const { text } = recall(history, reference);
      expect(text).toContain(`{"page":${number}}`);
      expect(text).toContain(page(Number(number)));
    }
  });

  it('tells of nothing that comes after its notes', () => {
    const text = `const LIMIT_OF_RETRIES = 3;\n${sample(source, 20)}`;
    const edit = exchange(
      'e',
      'edit',
      { path: 'a.ts', old_string: 'RETRIES = 3', new_string: 'RETRIES = 9' },
      'Updated.',
    );
    const request = render('anthropic', [
      user('Go.'),
      exchange('r', 'read', { path: 'a.ts' }, text),
      fetches(0, 40),
      edit,
    ]);
    const notes = notesIn('anthropic', cutOnce(request, { budget: 12_000 }).body);
    expect(notes).toContain('File: a.ts, as it stood after [m1.0]\nconst LIMIT_OF_RETRIES = 3;');
    expect(notes).not.toContain('edit a.ts');
  });

  it("lists the model's own look-ups, and quotes what they found", () => {
    const lookUps = [{ at: 41, query: 'first page', found: [2] }];
    const notes = notesIn('anthropic', cutOnce(history, { budget: 30_000 }, { lookUps }).body);
    expect(notes).toContain('recall_context {query: "first page"} → quoted m2');
    expect(notes).toContain('Page 0 begins.');
  });

  it.each(["[fetch for 'a'] Result:", 'Here it is.'])(
    'takes calls that are answered in plain user text, after %j, for exchanges',
    (label) => {
      const steps = times(80, (i) => [assistant(call(`c${i}`, 'fetch', { page: i })), user(label, page(i))]);
      const { report } = compact(render('anthropic', [user('<task>Read it all.</task>'), steps]), { budget: 6000 });
      expect(report.fits).toBe(true);
      expect(report.unanswered.length).toBeLessThan(2);
    },
  );
});

describe.each(FORMATS.filter((format) => !['gemini', 'ollama', 'langchain'].includes(format)))(
  'with the recall tool in %s',
  (format) => {
    const tools = ['fetch', 'recall_context'];
    const request = render(format, [turns(3), user('More.'), fetches(30, 10)], { tools });
    const options = { format, budget: 8000 };

    it('the notes are the result of a call to it, between the removed steps and the kept ones', () => {
      const { body, report } = compact(request, options);
      const [notes, ...others] = resultsOf(format, body).map(({ text }) => text);
      expect(notes).toMatch(/^\[contextfold: notes[\s\S]*\[contextfold: end of notes[^\n]*\]$/);
      expect(others).toEqual(times(others.length, (i) => page(40 - others.length + i)));
      expect(report.sources.filter((source) => source < 0)).toHaveLength(2);
      expect(violations(format, body)).toEqual([]);
      expect(countRequest(body, options).total).toBe(report.tokensAfter);
    });

    it('output that is fed back has one such call, whose references still lead to the originals', () => {
      let [kept, seen] = [[], 0];
      for (const each of requestsOf(request)) {
        const { body, report } = compact(withMessages(request, [...kept, ...messagesOf(each).slice(seen)]), options);
        [kept, seen] = [messagesOf(body), messagesOf(each).length];
        expect([report.fits, violations(format, body)]).toEqual([true, []]);
      }
      const notes = resultsOf(format, kept).filter(({ text }) => text.startsWith('[contextfold: notes'));
      const lines = [...notes[0].text.matchAll(/^\[(m\S+)\] fetch {page: (\d+)}/gm)];
      expect([notes.length, lines.length > 15]).toEqual([1, true]);
      for (const [, reference, number] of lines)
        expect(recall(request, reference, { format }).text).toContain(`Page ${number} begins.`);
    });
  },
);

it('makes no call of its own where every call comes with reasoning, which the provider may demand', () => {
  const steps = times(30, (i) => [
    assistant(thinking('Next page.', { signed: false }), call(`c${i}`, 'fetch', { page: i })),
    user(result(`c${i}`, page(i))),
  ]);
  const request = render('openai-chat', [user('Go.'), steps], { tools: ['fetch', 'recall_context'] });
  const { body, report } = compact(request, { budget: 8000 });
  expect(report.sources).not.toContain(-1);
  expect(notesIn('openai-chat', body)).toContain("They are not this call's output.");
});
