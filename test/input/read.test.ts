import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { MAX_INPUT_BYTES } from '../../src/input/bytes.ts';
import { readInput } from '../../src/input/read.ts';
import { jsonLines, read } from './read-text.ts';

const messages = [
  { role: 'user', content: 'Grüße, 世界 🙂\r\n  two  spaces \u2028 "quoted" \\' },
  { role: 'assistant', content: 'Hello' },
];
const body = { model: 'gpt-5', messages };
const pretty = JSON.stringify(body, undefined, 2);

const SAVED_AS = {
  'UTF-8': (text) => text,
  'a byte-order mark': (text) => `\ufeff${text}`,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'CR alone': (text) => text.replaceAll('\n', '\r'),
  'blank lines': (text) => `\n \n${text.replaceAll('\n', '\n\t\n')}\n\n`,
  'no last line end': (text) => text.trimEnd(),
  "PowerShell's UTF-16": (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  gzip: (text) => gzipSync(`\ufeff${text}`),
  'gzip files joined end to end': (text) => Buffer.concat([gzipSync(text.slice(0, 9)), gzipSync(text.slice(9))]),
};

describe.each([
  ['a request body', pretty, body],
  ['a request body on one line', JSON.stringify(body), body],
  ['a bare array', JSON.stringify(messages, undefined, '\t'), messages],
  ['JSON Lines', jsonLines(messages), messages],
  ['a single line of JSON Lines', jsonLines([messages[0]]), [messages[0]]],
  ['the result of compact --json', JSON.stringify({ body, report: {} }), body],
])('%s', (_name, text, expected) => {
  it.each(Object.entries(SAVED_AS))('reads the same with %s', async (_how, save) => {
    expect((await read(save(text))).written).toEqual([JSON.stringify(expected)]);
  });
});

it('reads a request on each line as several conversations', async () => {
  const { written } = await read(`${jsonLines([body])}\ufeff${jsonLines([messages])}`);
  expect(written).toEqual([JSON.stringify(body), JSON.stringify(messages)]);
});

it('keeps large integers, number spellings and key order', async () => {
  const text =
    '{"seed":9007199254740993,"logit_bias":{"50":1.0,"7":-1e2},"messages":[{"role":"user","content":"\\u00e9"}]}';
  expect((await read(text.replaceAll(',', ',\n  '))).written).toEqual([text]);
});

it('changes nothing but the layout of any JSON', async () => {
  const property = fc.asyncProperty(fc.jsonValue(), async (extra) => {
    const request = { messages, extra };
    expect((await read(JSON.stringify(request, undefined, 1))).written).toEqual([JSON.stringify(request)]);
  });
  await fc.assert(property, { seed: 7, numRuns: 100 });
});

describe('a file that cannot be read', () => {
  const [first, second] = messages.map((message) => JSON.stringify(message));

  it.each([
    ['nothing', ' \n', /^the input is empty$/],
    ['prose', 'User: SECRET\nAssistant: hi', /^line 1, column 1: expected JSON/],
    [
      'a trailing comma',
      '{\r\n"messages": [\r\n{"role": "user", "content": "SECRET"},\r\n]}',
      /^line 4, column 1: .*comma too many/,
    ],
    ['single quotes', "[\n{'role': 'SECRET'}]", /^line 2, column 2: .*double quotes/],
    ['a Markdown fence', `\`\`\`json\n${pretty}\n\`\`\``, /^line 1, column 1: a Markdown fence/],
    ['a comment', '{\n// SECRET\n"messages": []}', /^line 2, column 1: a comment/],
    ['a Windows path', '[\n{"role": "user", "content": "C:\\Users\\SECRET"}]', /^line 2, .*backslash/],
    ['a document that stops', pretty.slice(0, pretty.indexOf('Hello') + 2), /^line 10, .*stops before it is complete/],
    ['a bad line among good ones', `${first}\n\n{"role" "SECRET"}\n${second}`, /^line 3, column 9: expected a colon/],
    ['JSON Lines that stop', `${first}\n${second.slice(0, -4)}`, /^line 2, .*stops before it is complete/],
    ['a wrong role in a document', pretty.replace('assistant', 'SECRET'), /^line 9: messages\[1\]\.role: expected/],
    [
      'a wrong role in JSON Lines',
      `${first}\n\n${second.replace('assistant', 'SECRET')}`,
      /^line 3: \[1\]\.role: expected/,
    ],
    ['a wrong second request', jsonLines([body, { messages: 4 }]), /^line 2: messages: expected an array/],
    ['other JSON', '{"name": "SECRET"}', /^line 1: no messages found/],
    ['another kind of log', jsonLines([{ type: 'click' }, { type: 'scroll' }]), /^line 1: no messages found/],
    ['an empty array', '[]', /no messages found/],
    ['a number', '42', /no messages found/],
    ['deep nesting', `${first}\n${'['.repeat(100_000)}\n${second}`, /^line 2: .*nested/],
    ['Windows-1252', Buffer.from(`${second}\n{"role":"user","content":"Grüße SECRET"}`, 'latin1'), /^not valid UTF-8/],
    ['UTF-16 with no mark', Buffer.from('[\n]', 'utf16le'), /save UTF-16 with a byte-order mark/],
    ['half a gzip file', gzipSync(pretty).subarray(0, 40), /gzip data is damaged or cut off/],
    [
      'half a ZIP archive',
      zipSync({ 'conversations.json': Buffer.from(pretty) }).subarray(0, 60),
      /ZIP archive is damaged/,
    ],
    ['a ZIP archive of other files', zipSync({ 'SECRET.json': Buffer.from(pretty) }), /holds no conversations.json/],
    ['a first line without its brace', jsonLines([...messages, ...messages]).slice(1), /^line 1, .*opening \{ missing/],
    ['a first line that is not closed', jsonLines(messages).replace('}', ''), /^line 1, .*stops before/],
    ["Python's None", '{"messages": None}', /column 14: a Python value/],
    ["Python's quotes", "{'messages': []}", /a single quote/],
    ['a non-breaking space', '{\n\u00a0 "messages": []}', /^line 2, column 1: a non-breaking/],
    ['a non-breaking space after a key', '{"messages"\u00a0: []}', /a non-breaking/],
    ['an unescaped quote', '[{"role": "user", "content": "say "SECRET" now"}]', /a double quote inside a string/],
  ])('names the cause and quotes no text: %s', async (_name, content, cause) => {
    const error = await read(content).catch((thrown) => thrown);
    expect(error.name).toBe('ContextfoldError');
    expect(error.message).toMatch(cause);
    expect(error.message).not.toContain('SECRET');
  });

  it('stops reading an endless stream at the limit', async () => {
    const chunk = new Uint8Array(2 ** 20);
    let sent = 0;
    const endless = new ReadableStream({
      pull(controller) {
        sent += chunk.length;
        controller.enqueue(chunk);
      },
    });
    await expect(readInput(endless)).rejects.toMatchObject({ code: 'too_large' });
    expect(sent).toBeLessThan(MAX_INPUT_BYTES + 4 * chunk.length);
  });

  it('applies the limit to what a ZIP archive says that it unpacks to', async () => {
    const archive = Buffer.from(zipSync({ 'conversations.json': Buffer.from(pretty) }));
    const sizeInDirectory = archive.lastIndexOf('PK\u0001\u0002') + 24;
    archive.writeUInt32LE(MAX_INPUT_BYTES + 1, sizeInDirectory);
    await expect(read(archive)).rejects.toMatchObject({ code: 'too_large' });
  });

  it('applies the limit to what gzip unpacks to', async () => {
    const bomb = Buffer.concat(Array(MAX_INPUT_BYTES / 2 ** 20 + 1).fill(gzipSync(Buffer.alloc(2 ** 20, ' '))));
    await expect(read(bomb)).rejects.toMatchObject({ code: 'too_large' });
  }, 30_000);
});
