import type { Shape } from '../excerpts/shape.ts';
import { type Cause, cleaned, type Form } from '../history/block.ts';

const WHITESPACE: Cause = { pass: 'whitespace', reason: 'trailing spaces and runs of blank lines', lossless: true };
const UNTIDY = /[ \t]\r?\n|\n\r?\n\r?\n/;

/** Prose or a log without trailing spaces and runs of blank lines. Indentation and fenced code stay as they are. */
export function tidy(text: string, shape: Shape): string {
  if ((shape !== 'log' && shape !== 'page') || !UNTIDY.test(text)) return text;
  const lines: string[] = [];
  let isFenced = false;
  for (const line of text.split('\n')) {
    if (/^ {0,3}(```|~~~)/.test(line)) isFenced = !isFenced;
    const trimmed = line.trimEnd();
    // An indented line may be code, and a line that ends in a tab may be a row with an empty cell.
    const isExact = isFenced || (trimmed !== '' && (/^\s/.test(line) || line.includes('\t')));
    if (isExact) lines.push(line);
    else if (trimmed || lines.at(-1)?.trim() !== '') lines.push(line.endsWith('\r') ? `${trimmed}\r` : trimmed);
  }
  return lines.join('\n');
}

export const tidied = (form: Form, shape: Shape): Form => cleaned(form, tidy(form.text.value, shape), WHITESPACE);
