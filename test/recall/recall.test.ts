import { describe, expect, it } from 'vitest';
import { readTranscript } from '../../src/formats/read.ts';
import { compact, countTokens, recall, recallTool, reduce } from '../../src/index.ts';
import { byAge, chat, later, resultOf } from '../passes/shown.ts';
import { exchange, FORMATS, times, user } from '../support/conversation.ts';
import { noteReferencesIn, referenceIn } from '../support/markers.ts';
import { render } from '../support/render.ts';
import { emoji, japanese, log, sample } from '../support/texts.ts';

const output = sample(log, 150);
const history = chat(exchange('a', 'shell', { command: 'make' }, output), later(4));

describe('by reference', () => {
  it('returns the exact original', () => {
    const reference = referenceIn(resultOf(byAge(history), 'a'));
    expect(recall(history, reference)).toMatchObject({ found: true, text: output, passages: [{ message: 2 }] });
    expect(recall(history, ` ref ${reference} `).text).toBe(output);
  });

  it('finds the original when the marker was made in a history that had lost messages', () => {
    const longer = chat(later(3), exchange('a', 'shell', { command: 'make' }, output), later(4));
    expect(recall(longer, referenceIn(resultOf(byAge(history), 'a'))).text).toBe(output);
  });

  it("says so, rather than return another text, when the history is another conversation's", () => {
    const other = chat(exchange('a', 'shell', { command: 'make' }, sample(log, 150, 1)));
    expect(recall(other, referenceIn(resultOf(byAge(history), 'a')))).toMatchObject({ found: false, passages: [] });
    expect(recall(history, 'm999').found).toBe(false);
    expect(recall(history, 'm2@999999').found).toBe(false);
  });

  it.each([log, emoji, japanese])('pages a long original within the limit, and loses nothing (%#)', (make) => {
    const text = sample(make, 150);
    const request = chat(exchange('a', 'shell', {}, text));
    const pages = [recall(request, 'm2', { maxTokens: 300 })];
    while (pages.at(-1).next) pages.push(recall(request, pages.at(-1).next, { maxTokens: 300 }));
    expect(pages.length).toBeGreaterThan(3);
    expect(pages.map(({ passages }) => passages[0].text).join('')).toBe(text);
    for (const page of pages) expect(page.text.isWellFormed() && countTokens(page.text) <= 300).toBe(true);
  });

  it('returns the calls and results of the range that the note names', () => {
    const request = chat(
      times(30, (i) => exchange(`c${i}`, 'shell', { command: `make part${i}` }, sample(log, 10, i))),
    );
    const { body } = compact(request, { budget: 2000, counter: 'o200k' });
    const { text } = recall(request, body.messages.flatMap(({ content }) => noteReferencesIn(content ?? ''))[0], {
      maxTokens: 20_000,
    });
    expect(text).toContain(`[m1 call]\nshell {"command":"make part0"}\n[m2 result]\n${sample(log, 10, 0)}`);
  });
});

describe('a reference as it is really typed', () => {
  const marker = resultOf(byAge(history), 'a').split('\n').at(-1);

  it.each([marker, `make output: ${marker}`, 'M2', '[m2]', '`m2.0`', 'Ref M2.', '"m2"', 'ref: m2'])('%s', (typed) => {
    expect(recall(history, typed).text).toBe(output);
  });

  it.each(['m1–m2', 'M1 - M2', 'm1-2', 'm1..m2'])('%s is a range', (typed) => {
    expect(recall(history, typed)).toEqual(recall(history, 'm1-m2'));
  });

  it('gives each of several, within the limit', () => {
    const { text } = recall(history, 'm0, m2', { maxTokens: 400 });
    expect(text).toMatch(/^\[ref m0\]\n.+\n\n\[ref m2\]\n.+\[The rest is under ref m2@\d+\]$/s);
    expect(countTokens(text)).toBeLessThanOrEqual(400);
  });

  it.each(['M2 bolts', 'm5-large', 'M90'])('%s is searched for', (typed) => {
    const request = chat(exchange('a', 'read', {}, 'Order M2 bolts, rent an m5-large, and take the M90.'));
    expect(recall(request, typed).text).toMatch(/^\[ref m2\.0\] \(result of read/);
  });
});

describe('the reference of a call', () => {
  it.each(FORMATS.filter((format) => format !== 'ai-sdk-ui'))('gives its arguments and its result in %s', (format) => {
    const steps = times(3, (i) => exchange(`c${i}`, 'shell', { command: `make part${i}` }, `built part ${i}`));
    const request = render(format, [user('Go.'), steps]);
    const { messages } = readTranscript(request, format);
    const at = messages.findIndex(({ parts }) => parts.some(({ text }) => text.includes('make part1')));
    const step = `shell {"command":"make part1"}\n[m${at + 1} result]\nbuilt part 1`;
    expect(recall(request, `m${at}.0`, { format }).text).toBe(step);
    expect(recall(request, `m${at}`, { format }).text).toBe(`[m${at} call]\n${step}`);
  });

  it('tells apart calls that have no ids', () => {
    const names = ['a', 'b'];
    const contents = [
      { role: 'model', parts: names.map((path) => ({ functionCall: { name: 'read', args: { path } } })) },
      { parts: names.map((path) => ({ functionResponse: { name: 'read', response: { output: `file ${path}` } } })) },
    ];
    expect(recall({ contents }, 'm0.1').text).toBe('read {"path":"b"}\n[m1.1 result]\nfile b');
  });

  it('gives an answer that came as plain text', () => {
    const messages = [
      { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'ls', input: {} }] },
      { role: 'user', content: 'a.txt' },
    ];
    expect(recall({ messages }, 'm0.0').text).toBe('ls {}\n[m1 user]\na.txt');
    const written = messages.with(0, { role: 'assistant', content: '<ls/>' });
    expect(recall(written, 'm0.0').text).toBe('<ls/>\n[m1 user]\na.txt');
  });
});

describe('by query', () => {
  const needle = 'The vault code for warehouse 7 is QX-4471.';
  const request = chat(
    exchange('a', 'read', {}, `${output}\n${needle}\n${sample(log, 150, 1)}`),
    exchange('b', 'read', {}, '倉庫の暗証番号は四四七一です。'),
  );

  it('puts the best passage first, with a reference that reads on from there', () => {
    const [best] = recall(request, 'warehouse vault code').passages;
    expect(best.text).toContain(needle);
    expect(recall(request, best.reference).text.startsWith(best.text)).toBe(true);
  });

  it('works for Japanese, and for a part of a name', () => {
    expect(recall(request, '暗証番号').passages[0].message).toBe(4);
    expect(recall(request, 'X-447').text).toContain(needle);
  });

  it('keeps within the limit, and says when nothing matches', () => {
    expect(countTokens(recall(request, 'INFO queue', { maxTokens: 100 }).text)).toBeLessThanOrEqual(100);
    expect(recall(request, 'giraffe')).toMatchObject({ found: false, passages: [] });
  });

  it('does not find its own earlier calls', () => {
    const asked = chat(exchange('r', 'recall_context', { query: 'giraffe' }, 'No giraffe here.'));
    expect(recall(asked, 'giraffe').found).toBe(false);
  });

  it('refuses an empty query', () => {
    expect(() => recall(request, ' ')).toThrow(expect.objectContaining({ code: 'invalid_option', path: 'query' }));
  });
});

describe('what a query finds', () => {
  const config = (limit) =>
    `export function connect() {\n  const maxRetries = ${limit};\n  return openSocket(maxRetries);\n}`;
  const request = chat(
    exchange('a', 'read', { path: '/repo/src/net/client.ts' }, config(3)),
    exchange(
      'b',
      'edit',
      { path: 'src/net/client.ts', old_string: 'maxRetries = 3', new_string: 'maxRetries = 9' },
      'Edited src/net/client.ts',
    ),
    exchange(
      'c',
      'shell',
      { command: 'cat src/net/client.ts' },
      `${config(9)}\n// Tuned for the slow link, where a connection often drops.`,
    ),
    exchange(
      'd',
      'shell',
      { command: 'make docs' },
      `${output}\nThe migrations were rejected.\n${sample(log, 150, 1)}`,
    ),
    exchange('e', 'read', { path: 'notes.md' }, '数据库连接池的上限是四十。'),
  );
  const best = (query) => recall(request, query).passages[0];

  it.each([
    ['migration rejects', 8],
    ['max retry', 6],
    ['open_socket', 6],
    ['net/client.ts', 6],
    ['连接池上限', 10],
  ])('"%s" is best matched by message %i', (query, message) => {
    expect(best(query).message).toBe(message);
  });

  it('names the call, and says when the file was changed afterwards', () => {
    const { text } = recall(request, 'openSocket');
    expect(text).toContain('[ref m6.0] (result of $ cat src/net/client.ts)\n');
    expect(text).toContain('(result of read /repo/src/net/client.ts; the file was changed later, last in m3)');
  });

  it('gives the lines on both sides of a match', () => {
    const [before, after] = best('migrations').text.split('The migrations were rejected.');
    expect(Math.min(before.length, after.length)).toBeGreaterThan(250);
  });

  it('gives the start of what a command returned', () => {
    expect(output.startsWith(best('make docs').text.slice(0, 200))).toBe(true);
  });
});

describe('the tool', () => {
  it.each(FORMATS)('is named by a marker only if the %s request has it', (format) => {
    const request = render(format, [user('Go.'), exchange('a', 'shell', {}, output), later(4)]);
    const shown = ({ tools: _, toolConfig: __, ...rest }) => JSON.stringify(rest);
    expect(shown(reduce(request).body)).not.toContain('recall_context');
    const tools = [recallTool(format)];
    const offered = format === 'bedrock-converse' ? { toolConfig: { tools } } : { tools };
    expect(shown(reduce({ ...request, ...offered }).body)).toContain('recall_context has the original');
  });
});
