import { eachMember, keyOf, valueEnd } from './scan.ts';
import { ORIGINAL, type Parsed, spans } from './spans.ts';

interface Member {
  readonly key: string;
  /** The value as written, if it is still the same. */
  readonly value?: string;
}

/** The members of an edited copy: first those that its original had, in their order and spelling, then new ones. */
function membersOf(object: Parsed): Map<string, Member> {
  const members = new Map<string, Member>();
  const original = object[ORIGINAL]?.();
  const span = original && spans.get(original);
  if (span) {
    eachMember(span.text, span.start, (key, at) => {
      const name = keyOf(key);
      const end = valueEnd(span.text, at);
      const value = Object.is(object[name], original[name]) ? span.text.slice(at, end) : undefined;
      if (Object.hasOwn(object, name)) members.set(name, { key, value });
      return end;
    });
  }
  for (const name of Object.keys(object)) if (!members.has(name)) members.set(name, { key: JSON.stringify(name) });
  return members;
}

const isOmitted = (value: unknown): boolean => ['undefined', 'function', 'symbol'].includes(typeof value);

function write(value: unknown, pieces: string[]): void {
  if (typeof value !== 'object' || value === null || typeof (value as Parsed).toJSON === 'function') {
    pieces.push(JSON.stringify(value) ?? 'null');
    return;
  }
  const span = spans.get(value);
  if (span) {
    pieces.push(span.text.slice(span.start, span.end));
  } else if (Array.isArray(value)) {
    pieces.push('[');
    for (const [index, item] of value.entries()) {
      if (index) pieces.push(',');
      write(item, pieces);
    }
    pieces.push(']');
  } else {
    const object = value as Parsed;
    let before = '{';
    for (const [name, member] of membersOf(object)) {
      if (isOmitted(object[name])) continue;
      pieces.push(`${before}${member.key}:`);
      before = ',';
      if (member.value === undefined) write(object[name], pieces);
      else pieces.push(member.value);
    }
    pieces.push(before === '{' ? '{}' : '}');
  }
}

/** `stringifyJson` in pieces, which share their memory with the text that was parsed. */
export function jsonPieces(value: unknown): string[] {
  const pieces: string[] = [];
  write(value, pieces);
  return pieces;
}

/**
 * `JSON.stringify`, except that whatever came from `parseJson` is copied from its text, wherever it now sits: large
 * integers, number spellings, escapes and key order survive, in the untouched members of an edited object too.
 */
export const stringifyJson = (value: unknown): string => jsonPieces(value).join('');
