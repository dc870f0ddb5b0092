// How a name is listed. One that is a piece of an address or of a record's value is given with the rest of it.
import { END, type Facts, START, WIDTH } from '../salience/facts.ts';

/** How far a value may reach to either side of the name. */
const REACH = 100;
/** These match at an offset: the rest of a value before it and after it, a field of JSON before it, a value's end. */
const BEFORE = /(?<=([\w/~-][\w@:/.+~%#?&=-]{0,100}))/y;
const AFTER = /[\w@:/.+~%#?&=-]{0,100}[\w/=]/y;
const FIELD = /(?<="(\w{1,40})": ?"?)/y;
const VALUE_END = /["\n,}\]]|$/y;

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

export function listedName(facts: Facts, row: number): string {
  const { text, topic } = facts.readings[row];
  const start = facts.cells[row * WIDTH + START];
  const end = facts.cells[row * WIDTH + END];
  // Source code and shell output have many names and few such values, so there only a mail address is looked for.
  if (topic?.kind !== 'call' && text[end] !== '@' && text[start - 1] !== '@') return text.slice(start, end);
  const from = start - (matchAt(BEFORE, text, start)?.[1].length ?? 0);
  const to = end + (matchAt(AFTER, text, end)?.[0].length ?? 0);
  if (start - from >= REACH || to - end >= REACH) return text.slice(start, end);
  // A value means little without its field, but a word of a sentence is not the field's value.
  const field = matchAt(VALUE_END, text, to) && matchAt(FIELD, text, from)?.[1];
  return (field ? `${field}=` : '') + text.slice(from, to);
}
