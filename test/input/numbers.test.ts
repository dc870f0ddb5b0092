import { expect, it } from 'vitest';
import { budgetFrom } from '../../src/input/numbers.ts';

it.each([
  ...['32000', '32,000', '32_000', '32 000', '32\u202f000', '32k', '32 K'].map((text) => [text, 32_000]),
  ['1.5m', 1_500_000],
  ['60 %', '60%'],
  ['auto', 'auto'],
])('reads the budget %s', (text, budget) => {
  expect(budgetFrom(text)).toBe(budget);
});

it.each(['', '-5', '32.000', '3,20', '1e3', 'k'])('refuses "%s" rather than guess', (text) => {
  expect(() => budgetFrom(text)).toThrow('expected a whole number');
});
