import { ContextfoldError } from '../errors.ts';
import { syntaxError } from '../input/locate.ts';
import { COMMA, closes, opens, QUOTE, stringEnd } from './scan.ts';
import { recordSpans } from './spans.ts';

export const MAX_DEPTH = 256;

export interface JsonLimits {
  /** How deep objects and arrays may nest. */
  readonly maxDepth?: number;
  /** How many values the text may hold. `{},` is three bytes of text and over a hundred of memory. */
  readonly maxValues?: number;
}

/** Runs before parsing, so that a refusal allocates nothing. */
function checkLimits(text: string, { maxDepth = MAX_DEPTH, maxValues = Number.POSITIVE_INFINITY }: JsonLimits): void {
  let depth = 0;
  let values = 1;
  for (let at = 0; at < text.length; ) {
    const code = text.charCodeAt(at);
    if (opens(code) && ++depth > maxDepth) {
      throw new ContextfoldError('too_deep', `the JSON is nested more than ${maxDepth} levels deep`);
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
