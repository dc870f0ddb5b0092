import { describe, expect, it } from 'vitest';
import { compact, reduce } from '../../src/index.ts';
import { exchange, FORMATS, times, user } from '../support/conversation.ts';
import { work } from '../support/generate.ts';
import { GAP, isMarkerLine, splitLedger } from '../support/markers.ts';
import { checked, sweep } from '../support/promises.ts';
import { render } from '../support/render.ts';
import { hits, json, log, numbered, sample, source } from '../support/texts.ts';
import { resultsOf } from '../support/wire.ts';

/** Each form that an output takes as it grows old, and as it is squeezed while new. */
function formsOf(output, { format = 'anthropic', ...options } = {}) {
  const first = [user('Go.'), exchange('it', 'run', { command: 'go' }, output, options)];
  const aged = [4, 8, 14].map((count) =>
    checked(format, render(format, [first, work(count, { lines: 2 })]), {}, reduce),
  );
  const squeezed = [300, 600, 1200].map((budget) =>
    checked(format, render(format, first), { budget, counter: 'o200k' }),
  );
  const forms = [...aged, ...squeezed].map(({ body }) => splitLedger(resultsOf(format, body)[0].text).own);
  expect(forms.some((form) => form !== output)).toBe(true);
  return forms;
}

const quotedLines = (form) => form.split('\n').filter((line) => !isMarkerLine(line) && line.replace(GAP, ''));
const YAML = times(80, (i) => `service_${i}:\n  env:\n    - name: KEY_${i}\n      value: "a  b"`).join('\n');

describe('kept lines are exact and in order', () => {
  it.each([
    ['a file printed by a shell', `412 src/a.ts\n${sample(source, 200)}`],
    ['a file with trailing spaces', sample(source, 200).replaceAll(';', ';  ')],
    ['a file with Windows line ends', sample(source, 200).replaceAll('\n', '\r\n')],
    ['a file with line numbers', sample(numbered, 200)],
    ['YAML', YAML],
    ['search hits', sample(hits, 200)],
  ])('for %s', (_, output) => {
    const lines = output.split('\n');
    for (const form of formsOf(output)) {
      let at = -1;
      for (const line of quotedLines(form)) {
        at = lines.indexOf(line, at + 1);
        expect(at, line).toBeGreaterThanOrEqual(0);
      }
    }
  });
});

it('accounts for every line that an excerpt leaves out', () => {
  const excerpts = formsOf(sample(log, 300)).filter((form) => GAP.test(form));
  expect(excerpts).not.toEqual([]);
  for (const form of excerpts) {
    const omitted = [...form.matchAll(/\[… (\d+) /g)].reduce((sum, [, count]) => sum + Number(count), 0);
    expect(omitted + quotedLines(form).length).toBe(300);
  }
});

it.each(FORMATS)('keeps a failure a failure in %s', (format) => {
  const fatal = "Error: Cannot find module './missing' imported from b.test.ts";
  const summary = 'Test Files  1 failed | 1 passed (2)';
  const output = [sample(log, 150, 1), fatal, sample(log, 150, 2), summary, 'Tests  4 passed (4)'].join('\n');
  for (const form of formsOf(output, { format, error: true })) {
    if (GAP.test(form)) expect(quotedLines(form)).toEqual(expect.arrayContaining([fatal, summary]));
    else expect(form).toMatch(/failed|Error/);
  }
});

it('states nothing about a listing that the listing did not state', () => {
  const paths = times(1316, (i) =>
    i === 400 ? 'node_modules/eslint/index.js' : i === 900 ? 'src/error.ts' : `src/f${i}.ts`,
  );
  for (const form of formsOf(paths.join('\n'))) {
    expect(paths).toEqual(expect.arrayContaining(quotedLines(form)));
    expect(form).not.toMatch(/\d+ (errors?|problems?|warnings?)/);
  }
});

it('says how many items of a JSON list are missing', () => {
  const output = JSON.stringify({ total: 120, items: times(120, (i) => `item-${i}-${'x'.repeat(40)}-end`) });
  const excerpts = formsOf(output).filter((form) => form !== output && form.includes('item-0-'));
  expect(excerpts).not.toEqual([]);
  for (const form of excerpts) {
    expect(form.match(/-end"/g).length + Number(/\[… (\d+) /.exec(form)[1])).toBe(120);
    expect(form).toContain('"total":120');
  }
});

it.each(FORMATS)('never rounds a large integer in %s', (format) => {
  const output = sample(json, 200);
  const lookup = exchange('row', 'lookup', format.startsWith('openai') ? '{"id":900719925474091001}' : {}, 'ok');
  for (const { body } of sweep(
    format,
    render(format, [user('Go.'), exchange('q', 'query', {}, output), lookup, work(5)]),
  )) {
    for (const number of JSON.stringify(body).match(/\d{17,}/g) ?? []) expect(output).toContain(number);
  }
});

describe('an earlier read gives up lines', () => {
  const file = sample(source, 60);
  const firstReadAfter = (...later) => {
    const turns = [user('Go.'), exchange('a', 'read_file', { path: 'a.ts' }, file), work(3, { lines: 1 }), later];
    const { body } = checked('anthropic', render('anthropic', turns), { disable: ['ageing'] }, reduce);
    return splitLedger(resultsOf('anthropic', body)[0].text).own;
  };

  it('only where a later read shows them', () => {
    const lines = file.split('\n');
    const shown = firstReadAfter(exchange('b', 'read_file', { path: 'a.ts' }, lines.slice(10, 30).join('\n')));
    expect(quotedLines(shown)).toEqual(lines.toSpliced(10, 20));
  });

  it('not to a read that failed', () => {
    expect(firstReadAfter(exchange('b', 'read_file', { path: 'a.ts' }, 'EACCES', { error: true }))).toBe(file);
  });
});

it('never collapses two reads that differ in one character', () => {
  const file = sample(source, 200);
  const reads = [file, file.replace('(100)', '(101)')].map((text, i) => exchange(`r${i}`, 'read_file', {}, text));
  const request = render('anthropic', [user('Go.'), reads]);
  expect(compact(request).body).toBe(request);
});
