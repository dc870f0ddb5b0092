import type { Json } from '../formats/format.ts';

/** An agent's log, turned into a request. */
export interface Log {
  readonly body: Json;
  /** The row at which each message starts. */
  readonly rows: readonly Json[];
  /** What the user should know about the way it was read. */
  readonly notes: readonly string[];
}

export const counted = (count: number, label: string): string[] => (count > 0 ? [`${label}: ${count}.`] : []);
