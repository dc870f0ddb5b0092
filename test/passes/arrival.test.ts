import { describe, expect, it } from 'vitest';
import { exchange } from '../support/conversation.ts';
import { coloured, log, sample, source } from '../support/texts.ts';
import { chat, later, onArrival, passesOf, resultOf } from './shown.ts';

const read = (id, text) => exchange(id, 'read', { path: 'a.ts' }, text);

describe('exact repeats', () => {
  const file = sample(source, 40);

  it('refers a repeat to the one earlier result, and says that the call ran', () => {
    const outcome = onArrival(chat(read('a', file), later(2), read('b', file)));
    expect(resultOf(outcome, 'a')).toBe(file);
    expect(resultOf(outcome, 'b')).toMatch(/^\[contextfold: This call ran\..* result 3 back, read a /);
    expect(outcome.report.edits).toMatchObject([{ message: 8, pass: 'exact-repeats', lossless: true }]);
  });

  it('starts at 600 characters', () => {
    const twice = (length) => chat(read('a', file.slice(0, length)), read('b', file.slice(0, length)));
    expect(passesOf(onArrival(twice(599)))).toEqual([]);
    expect(passesOf(onArrival(twice(600)))).toEqual(['exact-repeats']);
  });

  it('leaves a read that differs by one character', () => {
    const request = chat(read('a', file), read('b', file.replace('const', 'Const')));
    expect(onArrival(request).body).toBe(request);
  });

  it('compares results as they would be sent', () => {
    const output = sample(coloured, 40);
    const run = (id, text) => exchange(id, 'shell', { command: 'make' }, text);
    const outcome = onArrival(chat(run('a', output), run('b', output.replaceAll('[32m', '[1;32m'))));
    expect(resultOf(outcome, 'b')).toContain('result 1 back');
  });

  it('refers to what lies before `since`, and does not rewrite it', () => {
    const outcome = onArrival(chat(read('a', file), read('b', file), read('c', file)), { since: 5 });
    expect(resultOf(outcome, 'b')).toBe(file);
    expect(resultOf(outcome, 'c')).toContain('result 2 back');
  });
});

describe('terminal noise', () => {
  const shell = (text) => chat(exchange('a', 'shell', { command: 'make' }, text));

  it('leaves the escape codes of a file that was read', () => {
    const request = chat(read('a', sample(coloured, 10)));
    expect(onArrival(request).body).toBe(request);
  });

  it('shows what the terminal showed', () => {
    const output = `get 5%\rget 80%\rget 100%\n\x1b[31mFAIL\x1b[0m a.test.ts\n${'retrying the connection\n'.repeat(9)}done`;
    expect(resultOf(onArrival(shell(output)), 'a')).toBe(
      'get 100%\nFAIL a.test.ts\nretrying the connection\n[previous line repeated 8 more times]\ndone',
    );
  });

  it.each([
    ['a numbered file that holds escape codes', '     1\tconst red = "\x1b[31m";\n     2\tconst off = "\x1b[0m";'],
    ['a script that names a colour', 'RED="\x1b[31m"\necho "$RED"'],
    ['a file with carriage returns for line ends', sample(log, 20).replaceAll('\n', '\r')],
    ['equal lines that did not come from a terminal', 'row,0,0,0,0,0,0,0\n'.repeat(20)],
  ])('leaves %s', (_, text) => {
    const request = shell(text);
    expect(onArrival(request).body).toBe(request);
  });
});
