// Numbers as people type them, on the command line and in the playground.
import type { Budget } from '../models/budget.ts';

const GROUPED = /^(\d+|\d{1,3}([,_\s]\d{3})+)$/;
const ABBREVIATED = /^(\d+(?:\.\d{1,2})?)\s?([km])$/i;

/** Reads `32000`, `32,000`, `32k` or `1.5m`. `32.000` is refused, since it means 32 in some countries. */
export function wholeNumber(text: string): number {
  if (GROUPED.test(text)) return Number(text.replace(/\D/g, ''));
  const [, count, unit] = ABBREVIATED.exec(text) ?? [];
  if (count) return Math.round(Number(count) * (unit.toLowerCase() === 'k' ? 1e3 : 1e6));
  throw new Error(`expected a whole number such as 32000 or 32k, got "${text}"`);
}

/** Reads a number of tokens, `auto` or a share such as `60%`. Whether it is in range is for the option to check. */
export function budgetFrom(text: string): Budget {
  return /^auto$|%$/.test(text) ? (text.replace(/\s%/, '%') as Budget) : wholeNumber(text);
}
