import { ContextfoldError } from '../errors.ts';
import { checkShape, type JsonLimits } from './limits.ts';
import { syntaxError } from './locate.ts';
import { COMMA, closes, opens, QUOTE, stringEnd } from './scan.ts';
import { recordSpans } from './spans.ts';

/** Runs before parsing, so that a refusal allocates nothing. */
function checkLimits(text: string, limits: JsonLimits): void {
  let depth = 0;
  let values = 1;
  for (let at = 0; at < text.length; ) {
    const code = text.charCodeAt(at);
    if (opens(code)) checkShape(++depth, ++values, limits);
    else if (code === COMMA) checkShape(depth, ++values, limits);
    else if (closes(code)) depth--;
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
