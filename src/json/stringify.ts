import type { ByteRange } from './byte-range.ts';
import { eachMember, keyOf, valueEnd } from './scan.ts';
import { ORIGINAL, type Parsed, ranges, spans } from './spans.ts';
import { undecoded } from './undecoded.ts';

/** A stretch of JSON text. It shares its memory with the text or the bytes that were parsed. */
export type Piece = string | ByteRange;

interface Member {
  readonly key: string;
  /** The value as the original wrote it. */
  readonly literal?: string;
}

/** The members of an edited copy: first those that its original had, in their order and spelling, then new ones. */
function membersOf(object: Parsed, original: Parsed | undefined): Map<string, Member> {
  const members = new Map<string, Member>();
  const span = original && spans.get(original);
  if (span) {
    eachMember(span.text, span.start, (key, at) => {
      const name = keyOf(key);
      const end = valueEnd(span.text, at);
      if (Object.hasOwn(object, name)) members.set(name, { key, literal: span.text.slice(at, end) });
      return end;
    });
  }
  for (const name of Object.keys(object)) if (!members.has(name)) members.set(name, { key: JSON.stringify(name) });
  return members;
}

const isOmitted = (value: unknown): boolean => ['undefined', 'function', 'symbol'].includes(typeof value);

function writeObject(object: Parsed, pieces: Piece[]): void {
  const original = object[ORIGINAL]?.();
  const media = undecoded.get(object);
  let before = '{';
  for (const [name, { key, literal }] of membersOf(object, original)) {
    const bytes = media?.get(name);
    const value = bytes ?? object[name];
    if (isOmitted(value)) continue;
    pieces.push(`${before}${key}:`);
    before = ',';
    if (bytes) pieces.push('"', bytes, '"');
    else if (literal !== undefined && Object.is(value, original?.[name])) pieces.push(literal);
    else write(value, pieces);
  }
  pieces.push(before === '{' ? '{}' : '}');
}

function write(value: unknown, pieces: Piece[]): void {
  if (typeof value !== 'object' || value === null) {
    pieces.push(JSON.stringify(value) ?? 'null');
    return;
  }
  const range = ranges.get(value);
  const span = spans.get(value);
  if (range) pieces.push(range);
  else if (span) pieces.push(span.text.slice(span.start, span.end));
  else if (typeof (value as Parsed).toJSON === 'function') pieces.push(JSON.stringify(value) ?? 'null');
  else if (!Array.isArray(value)) writeObject(value as Parsed, pieces);
  else {
    pieces.push('[');
    for (const [index, item] of value.entries()) {
      if (index) pieces.push(',');
      write(item, pieces);
    }
    pieces.push(']');
  }
}

/** `stringifyJson` in pieces, none of which is copied or decoded. */
export function jsonPieces(value: unknown): Piece[] {
  const pieces: Piece[] = [];
  write(value, pieces);
  return pieces;
}

export const textOf = (pieces: readonly Piece[]): string =>
  pieces.map((piece) => (typeof piece === 'string' ? piece : piece.slice(0))).join('');

/**
 * `JSON.stringify`, except that whatever came from `parseJson` or a `JsonBody` is copied from its source, wherever it
 * now sits: large integers, number spellings, escapes and key order survive, in the untouched members of an edited
 * object too.
 */
export const stringifyJson = (value: unknown): string => textOf(jsonPieces(value));
