import fc from 'fast-check';
import { deflateSync, inflateSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { readTranscript } from '../../src/formats/read.ts';
import { JsonBody } from '../../src/json/body.ts';
import { resizeCaches } from '../../src/json/cache-size.ts';
import { encodedLength, encodeWhole } from '../../src/json/encode.ts';
import { PAGE_BYTES, Pages } from '../../src/json/pages.ts';
import { parseJson } from '../../src/json/parse.ts';
import { jsonPieces, stringifyJson } from '../../src/json/stringify.ts';
import { undecodedAt } from '../../src/json/undecoded.ts';
import { outlinerFor } from '../../src/kernels/outliners.ts';
import { copyAll, failure, jsonTexts, key, scalar, space } from './arbitraries.ts';

const seeded = { seed: 20_261_231, numRuns: 200 };
const codec = { compress: (bytes) => deflateSync(bytes, { level: 1 }), expand: inflateSync };
const encode = (text) => new TextEncoder().encode(text);
const written = (value) => new TextDecoder().decode(encodeWhole(jsonPieces(value)));

const long = fc.constantFrom(`"${'QUJD'.repeat(1100)}"`, `"${'é\\n'.repeat(1500)}"`, `"${'x'.repeat(70_000)}"`);
const keys = fc.oneof(key, fc.constant('"data"'));
const scalars = fc.oneof({ arbitrary: scalar, weight: 4 }, { arbitrary: long, weight: 1 });
const requests = fc.oneof(
  ...[space, fc.constant('')].map((spaces) => {
    const { object, value } = jsonTexts(keys, scalars, spaces);
    const list = fc.array(object, { maxLength: 5 }).map((items) => `[${items}]`);
    return fc.oneof(
      list,
      fc.tuple(value, list).map(([data, items]) => `{"data":${data},"messages":${items}}`),
      value,
    );
  }),
);

const message = (content) => ({ role: 'user', content: content.padEnd(300, '.') });
const screenshot = (data) => ({ role: 'user', content: [{ type: 'image', source: { type: 'base64', data } }] });

describe('the outline', () => {
  const outlines = (bytes, size) =>
    ['wasm', 'js'].map((engine) => {
      const pages = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.slice(at * size, (at + 1) * size),
      );
      return outlinerFor(engine)(pages, () => {});
    });

  test('is the same on both engines, wherever the pages end, for good JSON and for noise', () => {
    const noise = fc.array(fc.constantFrom(...'"""\\\\\\{}[],:u/1e. aé✓\n'), { maxLength: 400, size: 'max' });
    fc.assert(
      fc.property(
        fc.oneof(
          requests,
          noise.map((characters) => characters.join('')),
        ),
        (text) => {
          const [first, ...others] = [64, PAGE_BYTES].flatMap((size) => outlines(encode(text), size));
          for (const other of others) expect(other).toEqual(first);
        },
      ),
      { ...seeded, numRuns: 600 },
    );
  });
});

describe('a body read from bytes', () => {
  test('has the value that JSON.parse gives, and goes back as it came', () => {
    fc.assert(
      fc.property(requests, (text) => {
        const value = JsonBody.of(text).parse('a');
        expect(JSON.stringify(value)).toBe(JSON.stringify(JSON.parse(text)));
        if (value instanceof Object) expect(written(value)).toBe(text);
      }),
      seeded,
    );
  });

  test('is written after edits as the same text would be, and still is once it has shrunk', () => {
    // Keys that are written twice keep their meaning, though not always their place.
    const meaning = (text) => JSON.stringify(JSON.parse(text));
    fc.assert(
      fc.property(requests, (text) => {
        const expected = stringifyJson(copyAll(parseJson(text)));
        const body = JsonBody.of(text);
        const edited = copyAll(body.parse('a'));
        expect(written(edited)).toBe(expected);
        expect(encodedLength(jsonPieces(edited))).toBe(encode(expected).length);
        body.shrink(codec);
        expect(meaning(written(copyAll(body.parse())))).toBe(meaning(expected));
      }),
      seeded,
    );
  });

  test('is the same however it arrived in chunks', () => {
    const bytes = encode(JSON.stringify([message('é'.repeat(PAGE_BYTES)), screenshot('QUJD'.repeat(40_000))]));
    for (const size of [1000, PAGE_BYTES, PAGE_BYTES + 1]) {
      const pages = new Pages();
      for (let at = 0; at < bytes.length; at += size) pages.append(bytes.subarray(at, at + size));
      expect(written([...new JsonBody(pages).parse()])).toBe(new TextDecoder().decode(bytes));
    }
  });

  test('passes media on without decoding it, also from an edited message', () => {
    const data = 'QUJD'.repeat(100_000);
    const text = JSON.stringify({ messages: [screenshot(data)] });
    // The limit leaves no memory for a second copy.
    const value = JsonBody.of(text, { limits: { maxMemory: 1.5 * data.length } }).parse();
    const [{ content }] = value.messages;
    const media = undecodedAt(content[0].source, 'data');
    expect([media.length, media.slice(65_500, 65_600)]).toEqual([data.length, data.slice(65_500, 65_600)]);
    expect(written({ messages: [{ role: 'user', content: [{ ...content[0] }] }] })).toBe(text);
    expect(failure(() => content[0].source.data).code).toBe('too_large');
  });

  test('holds a fraction of its memory once it has shrunk', () => {
    const body = JsonBody.of(JSON.stringify(Array.from({ length: 50 }, (_, at) => message(`${at} `.repeat(9000)))));
    const messages = body.parse();
    const before = body.heldBytes;
    body.shrink(codec);
    expect(body.heldBytes).toBeLessThan(before / 10);
    expect(messages[7].content).toBe('7 '.repeat(9000));
  });
});

describe('messages that were read before', () => {
  const read = (caller, ...messages) => JsonBody.of(JSON.stringify({ messages })).parse(caller).messages;

  test('are not parsed again for their caller, and are never given to another', () => {
    const [first] = read('a', message('one'));
    expect(read('a', message('one'), message('two'))[0]).toBe(first);
    expect(read('b', message('one'))[0]).not.toBe(first);
  });

  test('are told apart by any byte, and never stand for two messages at once', () => {
    const withMiddle = (middle) => message(`${'a'.repeat(500)}${middle}${'z'.repeat(500)}`);
    for (const middle of 'xyx') expect(read('a', withMiddle(middle))).toEqual([withMiddle(middle)]);
    const [one, other] = read('a', withMiddle('x'), withMiddle('x'));
    expect(one).not.toBe(other);
  });

  test('are read once, but again for another format', () => {
    const request = () => read('d', message('one'));
    const [first] = readTranscript(request(), 'anthropic').messages;
    expect(readTranscript(request(), 'anthropic').messages[0]).toBe(first);
    expect(() => readTranscript([...request(), { role: 'tool' }], 'anthropic')).toThrow('[1].role');
    expect(readTranscript(request(), 'openai-chat').messages[0]).not.toBe(first);
  });

  test('are paired with the call that comes before them this time', () => {
    const call = (id) => ({ role: 'model', parts: [{ functionCall: { id, name: 'run', args: {} } }] });
    const result = {
      role: 'user',
      parts: [{ functionResponse: { name: 'run', response: { output: 'x'.repeat(200) } } }],
    };
    for (const id of ['first', 'second']) {
      const [asked, answered] = readTranscript(read('e', call(id), result), 'gemini').messages;
      expect(answered.parts[0].id).toBe(asked.parts[0].id);
    }
  });

  test('are read again by a caller who owns and changes them', () => {
    const own = [message('one')];
    readTranscript(own);
    own[0].content = 'two';
    expect(readTranscript(own).messages[0].parts[0].text).toBe('two');
  });

  test('are still found at the start of a history that is larger than the cache', () => {
    resizeCaches(32 * 2 ** 20);
    const history = Array.from({ length: 60 }, (_, at) => message(`${at}`.padEnd(100_000)));
    const [before, after] = [read('c', ...history), read('c', ...history)];
    expect([after[0] === before[0], after[59] === before[59]]).toEqual([true, false]);
  });
});

describe('refusals', () => {
  const refusal = (payload, limits) => failure(() => JsonBody.of(payload, { limits }).parse());

  test('a fault inside a message is placed in the whole text', () => {
    const text = JSON.stringify([screenshot('QUJD'.repeat(2000)), message('fine')], null, 1).replace('"fine', 'fine');
    for (const limits of [{}, { maxTextBytes: 2000 }]) {
      expect(refusal(text, limits).message).toBe(failure(() => parseJson(text)).message);
    }
    for (const broken of ['', ' ', '[', `[{"data":"${'A'.repeat(5000)}\n"}]`])
      expect(refusal(broken).code).toBe('invalid_json');
  });

  test('a bad byte is refused, and a byte-order mark is read', () => {
    const bytes = encode(JSON.stringify([message('é')]));
    expect(JsonBody.of(Uint8Array.of(0xef, 0xbb, 0xbf, ...bytes)).parse()).toEqual([message('é')]);
    expect(refusal(bytes.map((byte) => (byte === 0xc3 ? 0xff : byte))).code).toBe('invalid_json');
  });

  test('the limits count nesting, values and text, but media is not text', () => {
    expect(refusal('['.repeat(257)).code).toBe('too_deep');
    expect(refusal('[1,2,3,4]', { maxValues: 4 }).code).toBe('too_large');
    expect(refusal(JSON.stringify(Array(400).fill({})), { maxMemory: 1e6 }).message).toMatch(
      /more than 3\d\d messages/,
    );
    const data = 'QUJD'.repeat(2000);
    expect(refusal(JSON.stringify([message(data)]), { maxTextBytes: 1000 }).code).toBe('too_large');
    expect(refusal(JSON.stringify([screenshot(data)]), { maxTextBytes: 1000 })).toBeUndefined();
  });
});
