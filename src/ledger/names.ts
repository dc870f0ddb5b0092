// How a name is listed. One that is a piece of an address or of a record's value is given with the rest of it.
import { END, type Facts, START, WIDTH } from '../salience/facts.ts';

/** How far a value may reach to either side of the name. */
const REACH = 100;
const BEFORE = /(?:"(\w+)": ?"?|\b(\w+)=)?([\w@:/.+~%#?&=-]*)$/;
const AFTER = /^[\w@:/.+~%#?&=-]*[\w/=]/;
const VALUE_END = /^("|[,}\]\n]|$)/;

export function listedName(facts: Facts, row: number): string {
  const { text, topic } = facts.readings[row];
  const [start, end] = [facts.cells[row * WIDTH + START], facts.cells[row * WIDTH + END]];
  const name = text.slice(start, end);
  // Source code and shell output have many names and few such values, so there only a mail address is looked for.
  if (topic?.kind !== 'call' && text[end] !== '@' && text[start - 1] !== '@') return name;
  const [, key, carriedKey, before = ''] = BEFORE.exec(text.slice(Math.max(0, start - REACH), start)) ?? [];
  const rest = text.slice(end, end + REACH + 1);
  const after = AFTER.exec(rest)?.[0] ?? '';
  if (before.length >= REACH || after.length >= REACH) return name;
  // A value means little without its field, but a word of a sentence is not the field's value.
  const field = carriedKey ?? (VALUE_END.test(rest.slice(after.length)) ? key : undefined);
  return `${field ? `${field}=` : ''}${before}${name}${after}`;
}
