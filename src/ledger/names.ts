// How a name is listed. One that is a piece of an address or of a record's value is given with the rest of it.
import { END, type Facts, START, WIDTH } from '../salience/facts.ts';
import { hasExtension } from '../salience/usage.ts';

/** How far a value may reach to either side of the name. */
const REACH = 100;
/** These match at an offset: the rest of a value before it and after it, a field of JSON before it, a value's end. */
const BEFORE = /(?<=([\w/~-][\w@:/.+~%#?&=-]{0,100}))/y;
const AFTER = /[\w@:/.+~%#?&=-]{0,100}[\w/=]/y;
const FIELD = /(?<="(\w{1,40})": ?"?)/y;
const VALUE_END = /["\n,}\]]|$/y;

const NUMBER_BEFORE = /(?<=((?:(?<!\w)-)?(?:\d{1,3},){0,6}))/y;
const NUMBER_AFTER = /(?:,\d{3}){1,6}(?:\.\d+)?/y;

const isDigit = (code: number): boolean => code >= 48 && code <= 57;

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

export function listedName(facts: Facts, row: number): string {
  const { text, topic } = facts.readings[row];
  const start = facts.cells[row * WIDTH + START];
  const end = facts.cells[row * WIDTH + END];
  // After a backslash, the first letter may belong to an escape. Only the text as it stands is sure to be right.
  if (text[start - 1] === '\\') return text.slice(start - 1, end);
  if (topic?.kind !== 'call' && isDigit(text.charCodeAt(start))) {
    return (
      text.slice(start - (matchAt(NUMBER_BEFORE, text, start)?.[1].length ?? 0), end) +
      (matchAt(NUMBER_AFTER, text, end)?.[0] ?? '')
    );
  }
  // Source code has many names and few such values, so there only a mail address is looked for.
  const isPath = topic?.kind === 'command' && text[start - 1] === '/' && hasExtension(text, start, end);
  if (topic?.kind !== 'call' && !isPath && text[end] !== '@' && text[start - 1] !== '@') return text.slice(start, end);
  const reach = start - (matchAt(BEFORE, text, start)?.[1].length ?? 0);
  const from = text[reach - 1] === '\\' ? reach - 1 : reach;
  const to = end + (matchAt(AFTER, text, end)?.[0].length ?? 0);
  if (start - from >= REACH || to - end >= REACH) return text.slice(start, end);
  // A value means little without its field, but a word of a sentence is not the field's value.
  const field = matchAt(VALUE_END, text, to) && matchAt(FIELD, text, from)?.[1];
  return (field ? `${field}=` : '') + text.slice(from, to);
}
