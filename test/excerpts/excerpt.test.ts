import { describe, expect, it } from 'vitest';
import { excerpt, outcomeLine } from '../../src/excerpts/excerpt.ts';
import { shapeOf } from '../../src/excerpts/shape.ts';
import { times } from '../support/conversation.ts';
import { diff, hits, json, log, numbered, prose, sample, source } from '../support/texts.ts';

const page = times(12, (i) => `## Section ${i}\n\n${sample(prose, 12, i)}`).join('\n\n');

describe('shape', () => {
  it.each([
    ['log', sample(log, 50)],
    ['source', sample(source, 50)],
    ['source', sample(numbered, 50)],
    ['hits', sample(hits, 50)],
    ['diff', sample(diff, 50)],
    ['page', page],
  ])('knows %s by its structure', (shape, text) => {
    expect(shapeOf(text.split('\n'))).toBe(shape);
  });
});

describe('an excerpt', () => {
  it('of a log has its ends, its summary, and an error with the lines around it', () => {
    const lines = [...sample(log, 300).split('\n'), '3 passed, 1 failed'];
    lines.splice(150, 0, 'loading config', 'TypeError: x is not a function', '    at run (a.js:3)');
    expect(excerpt(lines.join('\n'), 700).split('\n')).toEqual(
      expect.arrayContaining([lines[0], ...lines.slice(150, 153), '3 passed, 1 failed']),
    );
  });

  it('never has the count of a repeated line without the line', () => {
    const text = `${sample(log, 80)}\n${'x'.repeat(900)}\n[previous line repeated 29 more times]`;
    expect(excerpt(text, 600)).not.toContain('previous line repeated');
  });

  it('of a source file has its declarations', () => {
    const file = times(8, (i) => `export function step${i}() {\n${'    total += weigh(item);\n'.repeat(40)}}`).join(
      '\n',
    );
    expect(excerpt(file, 700).match(/export function/g)).toHaveLength(8);
  });

  it('of search hits has one from each file before a second from any', () => {
    const found = times(200, (i) => `src/file${Math.floor(i / 40)}.ts:${i}: retry(job)`).join('\n');
    expect(new Set(excerpt(found, 400).match(/src\/file\d/g)).size).toBe(5);
  });

  it('of a diff names every file, and shows changes before context', () => {
    const context = times(30, (i) => ` unchanged line ${i}`).join('\n');
    const patch = times(4, (i) => `--- a/f${i}\n+++ b/f${i}\n@@ -1,31 +1,31 @@\n${context}\n-old ${i}\n+new ${i}`).join(
      '\n',
    );
    const shown = excerpt(patch, 600);
    for (let i = 0; i < 4; i++) expect(shown).toMatch(new RegExp(`\\+\\+\\+ b/f${i}[\\s\\S]*-old ${i}\\n\\+new ${i}`));
  });

  it('of a page has its headings', () => {
    expect(excerpt(page, 1000).match(/^## Section/gm)).toHaveLength(12);
  });

  it('of JSON keeps whole items as they were written, with the short fields, and counts the rest', () => {
    const text = sample(json, 120);
    const shown = excerpt(text, 500);
    const items = shown.match(/\{"id".*?\}/g);
    expect(shown).toContain('"total":120');
    expect(text).toContain(items.join(','));
    expect(shown).toContain(`[… ${120 - items.length} of 120 items omitted …]`);
  });

  it('of JSON shows a huge value in part, wherever it lies', () => {
    const text = sample(prose, 400);
    const nested = times(30, () => 0).reduce((inner) => ({ node: inner }), text);
    for (const value of [[{ text: 'short' }, { text }], nested]) {
      expect(excerpt(JSON.stringify(value), 2000)).toContain(text.slice(0, 500));
    }
  });

  it('of a log inside a JSON string still finds the error', () => {
    const output = `${sample(log, 200)}\nfatal: bad object C:\\new\n${sample(log, 200, 1)}`;
    const shown = excerpt(JSON.stringify({ output, exit_code: 128 }), 600);
    expect(shown).toContain('\\nfatal: bad object C:\\\\new\\n');
    expect(shown).toContain('"exit_code":128');
  });

  it('of one huge line has both its ends, and splits no character', () => {
    for (const room of [300, 301, 302, 303]) {
      const shown = excerpt(`start${'😀'.repeat(50_000)}end`, room);
      expect(shown).toMatch(/^start😀[\s\S]*characters omitted …\]\n(😀)+end$/u);
      expect(shown.isWellFormed()).toBe(true);
    }
  });

  it.each([log, source, hits, diff, json, prose])('stays near its size (%#)', (make) => {
    const { length } = excerpt(sample(make, 400), 1000);
    expect(length).toBeGreaterThan(500);
    expect(length).toBeLessThan(1200);
  });
});

describe('the outcome line', () => {
  it.each([
    ['the summary', 'running\n12 passed in 3s', false, '12 passed in 3s'],
    ['a failure over a later pass', 'Files 1 failed | 1 passed\nTests 4 passed', false, 'Files 1 failed | 1 passed'],
    ['the exit status', 'Process exited with code 2\nusage: make', false, 'Process exited with code 2'],
    ['the error of a failed call', 'opening\ncannot open a.txt\nbye', true, 'cannot open a.txt'],
    ['nothing, where the tool says nothing', 'src/error.ts\nsrc/failed.ts', false, undefined],
  ])('is %s', (_, text, failed, line) => {
    expect(outcomeLine(text, failed)).toBe(line);
  });
});

it.each([
  ['a question without spaces', '哪个订单是张伟的？', '张伟', '\n'],
  ['a list on one line', 'Which is Müller’s?', 'Müller', ' '],
])('keeps the row that is asked for, with %s', (_, question, name, separator) => {
  const rows = Array.from({ length: 3000 }, (_, i) => `order${i},${i === 2000 ? name : 'Smith'}`);
  expect(excerpt(rows.join(separator), 1000, false, question)).toContain(`order2000,${name}`);
});
