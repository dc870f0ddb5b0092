// Numbers and labels as the command line and the playground both show them.
import type { TokenBreakdown } from '../report.ts';

const LABELS: Readonly<Record<keyof TokenBreakdown, string>> = {
  system: 'System text',
  tools: 'Tool definitions',
  user: 'User text',
  assistant: 'Assistant text',
  thinking: 'Thinking',
  arguments: 'Call arguments',
  results: 'Tool results',
  media: 'Media',
  other: 'Other',
};

/** A row for each kind of token that occurs, largest first: its label, then its count in each breakdown. */
export function breakdownRows(...breakdowns: TokenBreakdown[]): [string, ...number[]][] {
  return (Object.keys(LABELS) as (keyof TokenBreakdown)[])
    .filter((kind) => breakdowns.some((breakdown) => breakdown[kind] > 0))
    .sort((a, b) => breakdowns[0][b] - breakdowns[0][a])
    .map((kind) => [LABELS[kind], ...breakdowns.map((breakdown) => breakdown[kind])]);
}

export const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 }).format;
export const plural = (count: number, noun: string): string => `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;
export const share = (part: number, total: number): string => (total > 0 ? `${whole((100 * part) / total)}%` : '–');

const inDollars = (digits: Intl.NumberFormatOptions): Intl.NumberFormat =>
  new Intl.NumberFormat('en', { style: 'currency', currency: 'USD', ...digits });

/** To the cent, or to two digits for an amount that cents would hide. */
export const dollars = (amount: number): string =>
  inDollars(amount > 0 && amount < 0.1 ? { minimumSignificantDigits: 2, maximumSignificantDigits: 2 } : {}).format(
    amount,
  );
