import type { FormatName, Json, Message } from '../formats/format.ts';

/** A message of the range, in terms that are the same for every provider. `raw` is the provider's own object. */
export interface RangeMessage extends Message {
  /** Its index in the history. `recall` returns it for the reference `m<index>`. */
  readonly index: number;
  /** It stays in the view word for word, and is only here as context. */
  readonly stays: boolean;
  /** Its salience, as `score` gives it. */
  readonly score: number;
}

export interface SummaryInput {
  /** The range, in order. An earlier summary is not among them. */
  readonly messages: readonly RangeMessage[];
  /** The earlier summary, which the new one replaces and so must take in. */
  readonly previous: string | undefined;
  /** The request as the model has been seeing it, up to the end of the range. Extending it reuses the cache. */
  readonly request: Json;
  readonly requestTokens: number;
  readonly format: FormatName;
  /** The size to stay within, as `countTokens` measures it. */
  readonly maxTokens: number;
  countTokens(text: string): number;
  /** The ledger's notes on the files, commands and exact values of the messages that leave. */
  notes(maxTokens: number): string;
  /** Aborted when the compaction is cancelled or has run out of time. */
  readonly signal: AbortSignal;
}

/** The summary's text. Return `complete: false` for one that was cut off, and it is rejected. */
export type Summary = string | { readonly text: string; readonly complete: boolean };

export type Summariser = (input: SummaryInput) => Summary | Promise<Summary>;
