import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeBody } from '../../src/json/decode.ts';
import { parseJson } from '../../src/json/parse.ts';
import { stringifyJson } from '../../src/json/stringify.ts';
import { copyAll, failure, jsonTexts, key, space } from './arbitraries.ts';

const seeded = { seed: 20_261_231, numRuns: 400 };
const { value, object } = jsonTexts();

describe('writing back', () => {
  test('an untouched value is its own text, wherever it now sits', () => {
    fc.assert(
      fc.property(object, space, (text, around) => {
        expect(stringifyJson({ moved: [parseJson(around + text + around)] })).toBe(`{"moved":[${text}]}`);
      }),
      seeded,
    );
  });

  test('copies mean what their originals meant, repeated keys included', () => {
    fc.assert(
      fc.property(value, (text) => {
        const written = stringifyJson(copyAll(parseJson(text)));
        expect(JSON.stringify(JSON.parse(written))).toBe(JSON.stringify(JSON.parse(text)));
      }),
      seeded,
    );
    expect(Object.getOwnPropertySymbols(Object.prototype)).toEqual([]);
  });

  test('an edited object keeps the order and spelling of its other members', () => {
    const members = fc.uniqueArray(fc.tuple(key, value), { selector: ([name]) => JSON.parse(name) });
    fc.assert(
      fc.property(members, fc.nat(), (pairs, at) => {
        const around = (text) => pairs.toSpliced(at % (pairs.length + 1), 0, ['"text"', text]);
        const written = (text) => `{${around(text).map((pair) => pair.join(':'))}}`;
        expect(stringifyJson({ ...parseJson(written('"long"')), text: 'short' })).toBe(written('"short"'));
      }),
      seeded,
    );
  });

  test('a member that an edit removed is gone, and one that it added comes last', () => {
    const { gone: _, ...rest } = parseJson('{"9":1.0,"gone":2,"unset":3,"1":18446744073709551615}');
    expect(stringifyJson({ ...rest, unset: undefined, 0: 'new' })).toBe('{"9":1.0,"1":18446744073709551615,"0":"new"}');
  });

  test('a repeated key is written with its last value', () => {
    const parsed = parseJson('{"a":{"n":1.0,"__proto__":{"x":1.0}},"a":{"n":1.00}}');
    expect(stringifyJson({ ...parsed.a })).toBe('{"n":1.00}');
    expect(Object.getOwnPropertySymbols(Object.prototype)).toEqual([]);
  });

  test('a value that was never parsed is written as JSON.stringify writes it', () => {
    fc.assert(
      fc.property(fc.anything({ withDate: true }), (item) => {
        expect(stringifyJson([item])).toBe(JSON.stringify([item]));
      }),
      seeded,
    );
  });
});

describe('refusals', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

  test('nesting is refused from one level past the limit, and brackets in strings do not count', () => {
    expect(stringifyJson(parseJson(nested(256)))).toBe(nested(256));
    expect(parseJson(`["${'['.repeat(999)}"]`)).toHaveLength(1);
    for (const text of [nested(257), '{"a":'.repeat(1e6)]) expect(failure(() => parseJson(text)).code).toBe('too_deep');
  });

  test('too many values are refused', () => {
    expect(parseJson('[1,2,"3,4,5"]', { maxValues: 4 })).toHaveLength(3);
    expect(failure(() => parseJson('[1,2,3,4]', { maxValues: 4 })).code).toBe('too_large');
  });

  test('broken JSON is placed and never quoted', () => {
    const error = failure(() => parseJson('{\n"a": secret}'));
    expect(error).toMatchObject({ code: 'invalid_json', message: expect.stringContaining('line 2') });
    expect(`${error.message} ${error.cause}`).not.toContain('secret');
    for (const text of ['', ' \n', '"open', '{"a":1}}'])
      expect(failure(() => parseJson(text)).code).toBe('invalid_json');
  });

  test('a byte-order mark is read, in UTF-8 and UTF-16, and a bad byte is refused', () => {
    const units = Array.from('\uFEFF["é"]', (character) => character.charCodeAt(0));
    const little = Uint8Array.from(units.flatMap((unit) => [unit & 255, unit >> 8]));
    const big = Uint8Array.from(units.flatMap((unit) => [unit >> 8, unit & 255]));
    for (const bytes of [new TextEncoder().encode('\uFEFF["é"]'), little, big]) {
      expect(parseJson(decodeBody(bytes))).toEqual(['é']);
    }
    expect(parseJson('\uFEFF[1]')).toEqual([1]);
    expect(failure(() => decodeBody(Uint8Array.of(0x22, 0xe9, 0x22))).message).toMatch(/not valid UTF-8/);
  });
});
