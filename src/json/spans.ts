// Remembers where each parsed object and array stood in its text, so that it can be written back as it came.
import type { ByteRange } from './byte-range.ts';
import { eachMember, keyOf, OPEN_ARRAY, opens, QUOTE, skipSpace, valueEnd } from './scan.ts';

export interface Span {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

export const spans = new WeakMap<object, Span>();

/** The same for a request that was read from bytes, and for each of its messages. */
export const ranges = new WeakMap<object, ByteRange>();

/**
 * An edit is a copy made with `{ ...original }`, which a WeakMap cannot follow. A property under a symbol is copied
 * along, and JSON never shows it. It returns the original, and only an object has it whose own members
 * `JSON.stringify` might spell or order differently.
 */
export const ORIGINAL = Symbol('contextfold.original');

export type Parsed = Record<string, unknown> & { [ORIGINAL]?: () => Parsed };

/** An escape that `JSON.stringify` may not choose. */
const FREE_ESCAPE = /\\[u/]/;
const LEADING_DIGIT = /^"\d/;

function mayBeRespelt(literal: string): boolean {
  if (literal.charCodeAt(0) === QUOTE) return FREE_ESCAPE.test(literal);
  return !/^[tfn]/.test(literal) && String(Number(literal)) !== literal;
}

// Made apart from the walk, so that the closure holds the object and nothing else.
const returning = (original: Parsed) => (): Parsed => original;

/**
 * A repeated key is walked once for each time it is written, always with its last value, which need not match the
 * text. The last walk does match, and overwrites what the others recorded.
 */
function walk(text: string, start: number, value: unknown): number {
  const isArray = text.charCodeAt(start) === OPEN_ARRAY;
  if (typeof value !== 'object' || value === null || Array.isArray(value) !== isArray) return valueEnd(text, start);
  const container = value as Parsed;
  let index = 0;
  let isSpeltFreely = false;
  const end = eachMember(text, start, (literal, at) => {
    const key = isArray ? index++ : keyOf(literal);
    isSpeltFreely ||= !isArray && (LEADING_DIGIT.test(literal) || FREE_ESCAPE.test(literal));
    if (opens(text.charCodeAt(at))) return walk(text, at, Object.hasOwn(container, key) ? container[key] : undefined);
    const after = valueEnd(text, at);
    isSpeltFreely ||= !isArray && mayBeRespelt(text.slice(at, after));
    return after;
  });
  spans.set(container, { text, start, end });
  if (isSpeltFreely) container[ORIGINAL] = returning(container);
  return end;
}

/** `value` must be what `JSON.parse` made of `text`. */
export function recordSpans(text: string, value: unknown): void {
  if (typeof value === 'object') walk(text, skipSpace(text, 0), value);
}
