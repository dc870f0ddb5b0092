/** Where records are kept: texts under keys. Each method may be sync or async. A `Map` and a Keyv both fit. */
export interface StateStore {
  get(key: string): string | null | undefined | PromiseLike<string | null | undefined>;
  /** The store may drop the value after `ttlMs`. */
  set(key: string, value: string, ttlMs: number): unknown;
  delete(key: string): unknown;
}

/** A record quotes its conversation, so it is dropped this long after it was last written. It outlasts a weekend. */
export const RECORD_LIFETIME_MS = 7 * 24 * 3_600_000;
