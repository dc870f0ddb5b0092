import { ContextfoldError } from '../errors.ts';
import { syntaxError } from '../input/locate.ts';
import { COMMA, closes, OPEN_OBJECT, opens, QUOTE, stringEnd } from './scan.ts';
import { recordSpans } from './spans.ts';

export const MAX_DEPTH = 256;

export interface JsonLimits {
  /** How deep objects and arrays may nest. */
  readonly maxDepth?: number;
  /** How many values the text may hold. `{},` is three bytes of text and over a hundred of memory. */
  readonly maxValues?: number;
  /** The most bytes that the text, its values and a compaction of them may be reckoned to take. */
  readonly maxMemory?: number;
}

/** Measured: what an object costs at the peak of a compaction, if it is a message or a block. */
const OBJECT_BYTES = 900;
const TWO_BYTE = /[\u0100-\uffff]/;

/** The text is held as it came and as values, at two bytes a character if any character needs two. */
const objectsWithin = (memory: number, text: string): number =>
  Math.floor((memory - text.length * (TWO_BYTE.test(text) ? 4 : 2)) / OBJECT_BYTES);

/** Runs before parsing, so that a refusal allocates nothing. */
function checkLimits(text: string, limits: JsonLimits): void {
  const { maxDepth = MAX_DEPTH, maxValues = Number.POSITIVE_INFINITY, maxMemory } = limits;
  const maxObjects = maxMemory ? objectsWithin(maxMemory, text) : Number.POSITIVE_INFINITY;
  let objects = 0;
  let depth = 0;
  let values = 1;
  for (let at = 0; at < text.length; ) {
    const code = text.charCodeAt(at);
    if (opens(code) && ++depth > maxDepth) {
      throw new ContextfoldError('too_deep', `the JSON is nested more than ${maxDepth} levels deep`);
    }
    if (code === OPEN_OBJECT && ++objects > maxObjects) {
      throw new ContextfoldError('too_large', `the JSON holds more than ${maxObjects} objects, the limit at its size`);
    }
    if (closes(code)) depth--;
    else if ((code === COMMA || opens(code)) && ++values > maxValues) {
      throw new ContextfoldError('too_large', `the JSON holds more than ${maxValues} values`);
    }
    at = code === QUOTE ? stringEnd(text, at) : at + 1;
  }
}

/**
 * `JSON.parse` within limits, for a value that `stringifyJson` will write back as it came. Do not mutate the result:
 * edit a copy made with `{ ...object }`. Throws `invalid_json`, `too_deep` or `too_large`.
 */
export function parseJson(source: string, limits: JsonLimits = {}): unknown {
  const text = source.startsWith('\uFEFF') ? source.slice(1) : source;
  checkLimits(text, limits);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // The engine's own message quotes the text.
    throw text.trim() ? syntaxError(text) : new ContextfoldError('invalid_json', 'expected JSON, got nothing');
  }
  recordSpans(text, value);
  return value;
}
