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
  readonly cacheLifetime?: 'short' | 'long';
}

export const sourceAt = (row: Json, stamp?: unknown): Source => ({ row, time: timeFrom(stamp) });

/** The `model` field of a request, or no field if the log names none. */
export const modelField = (model: unknown): Json => (optionalString(model) ? { model } : {});
