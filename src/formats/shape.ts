import { ContextfoldError } from '../errors.ts';
import type { Json } from './format.ts';

export function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function typeOf(value: unknown): string {
  if (value === undefined) return 'nothing';
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'an array';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

export function wrongShape(path: string, expected: string, received: unknown): ContextfoldError {
  return new ContextfoldError('invalid_request', `expected ${expected}, got ${typeOf(received)}`, { path });
}

export function wrongRole(path: string, roles: string, field = 'role'): ContextfoldError {
  return new ContextfoldError('invalid_request', `expected one of ${roles}`, { path: `${path}.${field}` });
}

export function objectAt(value: unknown, path: string): Json {
  if (isObject(value)) return value;
  throw wrongShape(path, 'an object', value);
}

/** The fields of a value that may be missing, or may not be an object. */
export function fieldsOf(value: unknown): Json {
  return isObject(value) ? value : {};
}

/** The objects in a list that is not checked, such as one in a reply or a log. A value of the wrong shape has none. */
export const objectsIn = (list: unknown): Json[] => (Array.isArray(list) ? list.filter(isObject) : []);

export function stringAt(value: unknown, path: string): string {
  if (typeof value === 'string') return value;
  throw wrongShape(path, 'a string', value);
}

export function objectsAt(value: unknown, path: string, expected = 'a string or an array'): readonly Json[] {
  if (!Array.isArray(value)) throw wrongShape(path, expected, value);
  const wrong = value.findIndex((entry) => !isObject(entry));
  if (wrong >= 0) throw wrongShape(`${path}[${wrong}]`, 'an object', value[wrong]);
  return value;
}

export function optionalString(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

/** For a name that is only matched against. `String` would throw on an object with a `toString` field. */
export function nameOf(value: unknown): string {
  return optionalString(value) ?? '';
}

/** A value as the JSON text that a provider would receive. */
export function jsonAt(value: unknown, path: string, replacer?: (key: string, value: unknown) => unknown): string {
  try {
    return JSON.stringify(value, replacer) ?? '';
  } catch (cause) {
    throw cause instanceof RangeError
      ? new ContextfoldError('too_deep', 'nested too deeply to be sent', { path, cause })
      : new ContextfoldError('invalid_request', 'cannot be written as JSON', { path, cause });
  }
}

/** Copies by spreading, which keeps the symbol that ties a parsed object to its source text. */
export function without(object: Json, ...keys: readonly string[]): Json {
  const copy = { ...object };
  for (const key of keys) delete copy[key];
  return copy;
}
