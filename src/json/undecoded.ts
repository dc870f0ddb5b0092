// Base64 media in a request that was read from bytes. Such a member is a getter: reading it gives the true string, but
// costs as much memory again. Code that needs only its length or a part of it asks `undecodedAt` instead.
import { ByteRange } from './byte-range.ts';

/** The part of a string's interface that costs nothing more than what is asked for. Offsets are never negative. */
export interface Sliceable {
  readonly length: number;
  slice(start: number, end?: number): string;
}

/** For each object with such members, their text by key. */
export const undecoded = new WeakMap<object, Map<string, ByteRange>>();

/** `holder[key]`, or a `Sliceable` in place of a string that has not been decoded. */
export function undecodedAt(holder: Readonly<Record<string, unknown>>, key: string): unknown {
  return undecoded.get(holder)?.get(key) ?? holder[key];
}

export function isSliceable(value: unknown): value is Sliceable {
  return typeof value === 'string' || value instanceof ByteRange;
}
