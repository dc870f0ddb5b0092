// The browser module of `contextfold/lite` has its private property names shortened. It must behave as its source does.
import { readFileSync } from 'node:fs';
import { PDFDocument } from 'pdf-lib';
import { describe, expect, it } from 'vitest';
import { FORMAT_NAMES } from '../src/formats/format.ts';
import * as source from '../src/lite.ts';
import { assistant, exchange, times, user } from './support/conversation.ts';
import { generate, work } from './support/generate.ts';
import { render } from './support/render.ts';
import { messagesOf, withMessages } from './support/wire.ts';

const bundle = await import(
  `data:text/javascript;base64,${readFileSync('dist/browser/contextfold-lite.js', 'base64')}`
);

function outcomeOf(library, name, args) {
  try {
    return library[name](...args);
  } catch (error) {
    return { ...error, message: error.message, isOurs: library.ContextfoldError.is(error) };
  }
}

/** Calls a function of both, and returns the result on which they agree. */
function same(name, ...args) {
  const outcome = outcomeOf(source, name, args);
  expect(JSON.stringify(outcomeOf(bundle, name, args))).toBe(JSON.stringify(outcome));
  return outcome;
}

function exercise(request, options, share) {
  const budget = Math.ceil(same('countRequest', request, options).total * share);
  const { body, report } = same('compact', request, { ...options, budget });
  same('compact', body, { ...options, budget: Math.ceil(budget / 2) });
  same('compact', request, options);
  same('reduce', request, options);
  same('score', request, { ...options, budget });
  const references = report.edits.flatMap(({ reference }) => reference ?? []);
  for (const wanted of [...references.slice(0, 2), 'error in the build', 'm1-aaaaa'])
    same('recall', request, wanted, { format: options.format, maxTokens: 200 });
  return report;
}

it('exports the same names', () => {
  expect(Object.keys(bundle).sort()).toEqual(Object.keys(source).sort());
});

describe.each(FORMAT_NAMES)('in the %s format', (format) => {
  const OPTIONS = [
    {},
    { engine: 'js', counter: 'o200k', pins: [1], weights: { recency: 3 } },
    { model: 'gpt-5', modelInfo: { tokenScale: 1.2, cacheRead: 0.5 }, pinTools: ['bash'], maxBytes: 20_000 },
    { pin: ({ index, message, tools, text }) => message && (index + tools.length + text.length) % 9 === 0 },
  ];

  it('gives the same results for generated conversations', () => {
    const reports = times(4, (seed) =>
      exercise(generate(format, seed), { format, ...OPTIONS[seed % OPTIONS.length] }, [0.1, 0.3, 0.6][seed % 3]),
    );
    expect(reports.some(({ cuts }) => cuts.length)).toBe(true);
    same('compact', generate(format, 8), { budget: 'auto' });
    same('recallTool', format);
  });

  it('gives the same errors', () => {
    const request = generate(format, 1, { steps: 2 });
    expect(same('compact', withMessages(request, [7]), { format }).code).toBe('invalid_request');
    for (const key of Object.keys(messagesOf(request)[0]))
      same('compact', withMessages(request, [{ ...messagesOf(request)[0], [key]: 7 }]), { format });
    for (const options of [{ budget: -1 }, { bugdet: 1 }, { weights: { recency: 'high' } }])
      expect(same('compact', request, options).code).toBe('invalid_option');
  });
});

it('keeps the same ledger of an agent that edits files and plans', () => {
  const turns = [
    user('Fix the parser, and never touch the lock file.'),
    ...exchange('a', 'Read', { file_path: 'src/parse.ts' }, 'export function parse(text) {\n  return text;\n}\n'),
    ...exchange('b', 'Edit', { file_path: 'src/parse.ts', old_string: 'text;', new_string: 'text.trim();' }, 'Done'),
    ...exchange('c', 'TodoWrite', { todos: [{ content: 'Add a test', status: 'pending' }] }, 'Saved'),
    ...exchange('d', 'bash', { command: 'cat > notes.md <<EOF\nTrim first.\nEOF\nnpm test' }, 'FAIL\nExit code 1'),
    ...work(20).flat(),
  ];
  expect(exercise(render('anthropic', turns), {}, 0.2).cuts).not.toEqual([]);
});

it('remembers the same turns of a chat', () => {
  const planets = (from, count) =>
    times(count, (i) => [user(`Describe planet ${from + i}.`), assistant(`Planet ${from + i} is cold. `.repeat(8))]);
  const turns = [
    user('From now on answer briefly. I am allergic to peanuts. 我叫小林。'),
    assistant('Noted.'),
    planets(0, 10),
    user('Which ferry goes from Lisbon to Cacilhas?'),
    assistant('The orange ferry leaves Lisbon for Cacilhas from pier 4.'),
    planets(10, 120),
    user('Which pier did you say the Cacilhas ferry leaves from?'),
  ];
  expect(exercise(render('openai-chat', turns), {}, 0.3).recalled).not.toEqual([]);
});

it('counts the same pages in a compressed PDF', async () => {
  const pdf = await PDFDocument.create();
  times(3, () => pdf.addPage());
  const file = { type: 'base64', media_type: 'application/pdf', data: await pdf.saveAsBase64() };
  const { breakdown } = same('countRequest', [{ role: 'user', content: [{ type: 'document', source: file }] }]);
  expect(breakdown.media).toBeGreaterThan(0);
});

it('counts and marks the same text', () => {
  same('countTokens', 'Hello, wörld. Привет! 你好 => {};');
  same('countTokens', 7);
  same('containsMarker', '[contextfold: m1-aaaaa]');
});
