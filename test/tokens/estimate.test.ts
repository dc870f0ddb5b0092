import fc from 'fast-check';
import { expect, test } from 'vitest';
import { estimator } from '../../src/tokens/estimate.ts';
import { o200k } from '../../src/tokens/o200k.ts';
import { seeded, trickyText } from '../kernels/generators.ts';
import { realTexts } from './real-texts.ts';

const random = seeded(11);
const many = (count, make) => Array.from({ length: count }, make);
const bytes = Buffer.from(many(6000, () => random(256)));
const real = realTexts();
const texts = {
  ...real,
  base64: bytes.toString('base64'),
  hex: bytes.toString('hex'),
  emoji: many(2000, () => String.fromCodePoint(0x1f300 + random(760))).join(''),
  numbers: many(2000, () => random(1e6) / 100).join(','),
  'coloured output': many(300, () => `\x1b[32m✓\x1b[39m test ${random(999)} \x1b[2m${random(99)}ms\x1b[22m`).join('\n'),
  'JSON escaped twice': JSON.stringify(JSON.stringify(real.JSON)),
  'CRLF lines': real.TypeScript.replaceAll('\n', '\r\n'),
};
const ratio = (text) => estimator.count(text) / o200k.count(text);

test.each(Object.entries(texts))('is at most 5%% under and 30%% over on %s', (_name, text) => {
  expect(ratio(text)).toBeGreaterThan(0.95);
  expect(ratio(text)).toBeLessThan(1.3);
});

test('is at most 15% over on average', () => {
  const ratios = Object.values(texts).map(ratio);
  expect(ratios.reduce((sum, value) => sum + value) / ratios.length).toBeLessThan(1.15);
});

test.each(['a', ' ', '\n', '\r\n', '\t', '-', ')', '7', '中'])('grows with a long run of %j', (unit) => {
  expect(ratio(`.${unit.repeat(20_000)}`)).toBeGreaterThan(0.9);
});

test('gives a whole number, and 0 only for empty text', () => {
  const holds = (text) => Number.isInteger(estimator.count(text)) && (estimator.count(text) === 0) === (text === '');
  fc.assert(fc.property(trickyText, holds), { seed: 7, numRuns: 500 });
});
