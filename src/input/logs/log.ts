import type { CacheLifetime } from '../../billing/caching.ts';
import type { Json } from '../../formats/format.ts';
import { optionalString } from '../../formats/shape.ts';
import { timeFrom } from './times.ts';

/** Where in a file a message came from. */
export interface Source {
  /** The row at which it starts. */
  readonly row: Json;
  /** When its last piece was written, in milliseconds since 1970. */
  readonly time: number | undefined;
}

/** One conversation of a log or an export, turned into a request. */
export interface Log {
  readonly body: Json;
  /** One for each message. */
  readonly sources: readonly Source[];
  /** What was left out, undone or missing, and how often. The user is told of each that is not zero. */
  readonly counts: Readonly<Record<string, number>>;
  readonly title?: string;
  /** Set if the log shows how long its requests asked the provider to cache them. */
  readonly cacheLifetime?: CacheLifetime;
  /** The input tokens that the provider counted in the first request, with the system text and tools that a log omits. */
  readonly firstBilledTokens?: number;
}

export const sourceAt = (row: Json, stamp?: unknown): Source => ({ row, time: timeFrom(stamp) });

/** The sum of those counts that the log has, or nothing if it has none. */
export const tokenSum = (...counts: unknown[]): number | undefined =>
  counts.filter((count): count is number => typeof count === 'number' && count > 0).reduce((a, b) => a + b, 0) ||
  undefined;

/** The `model` field of a request, or no field if the log names none. */
export const modelField = (model: unknown): Json => (optionalString(model) ? { model } : {});
