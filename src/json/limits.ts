import { ContextfoldError } from '../errors.ts';

export const MAX_DEPTH = 256;

export interface JsonLimits {
  /** How deep objects and arrays may nest. */
  readonly maxDepth?: number;
  /** How many values the text may hold. `{},` is three bytes of text and over a hundred of memory. */
  readonly maxValues?: number;
}

export function checkShape(depth: number, values: number, { maxDepth = MAX_DEPTH, maxValues }: JsonLimits): void {
  if (depth > maxDepth) throw new ContextfoldError('too_deep', `the JSON is nested more than ${maxDepth} levels deep`);
  if (maxValues !== undefined && values > maxValues) {
    throw new ContextfoldError('too_large', `the JSON holds more than ${maxValues} values`);
  }
}
