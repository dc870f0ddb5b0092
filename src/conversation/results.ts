import type { ContextfoldError } from '../errors.ts';
import type { FormatName, Json } from '../formats/format.ts';
import type { Floor } from '../report.ts';
import type { ConversationEvent, Method, Owner } from './log/events.ts';

/** `Body` is the type that the caller knows its requests to have. It is not checked. */
export interface View<Body = Json> {
  /** The request to send: the stored fields, and the messages under the format's own name for them. */
  readonly body: Body;
  readonly format: FormatName;
  /** For each message of the body, its index in the history, or -1 for one that Contextfold added. */
  readonly sources: readonly number[];
  /** The indices in the history of the messages that are sent with less than their text. */
  readonly shortened: readonly number[];
  /** The indices of the messages that had left, and are quoted again because they bear on a person's later message. */
  readonly recalled: readonly number[];
  readonly summary?: string;
  readonly tokens: number;
  /** Names this very view. Give it to `append` as `replyTo`, with the model's reply. */
  readonly id: string;
  /** While this stays the same, each view extends the one before. */
  readonly revision: string;
}

export interface Prepared<Body = Json> extends View<Body> {
  readonly fits: boolean;
  /** Present when `fits` is false. */
  readonly floor?: Floor;
  /** What this call committed, in order. */
  readonly compactions: readonly Method[];
  /** The summariser failed. If the view had to shrink, that was done without it. */
  readonly error?: ContextfoldError;
}

/** A `compaction/start` with no end. */
export interface OpenCompaction {
  readonly id: string;
  readonly owner: Owner;
  readonly requestedBy: string;
  /** Its lease has lapsed, and the next compaction will close it. */
  readonly abandoned: boolean;
}

export interface Status {
  readonly exists: boolean;
  /** How many messages the history holds, and how many events the log. */
  readonly length: number;
  readonly events: number;
  readonly pins: readonly number[];
  /** Whether there is a compaction to undo. */
  readonly compacted: boolean;
  readonly compaction?: OpenCompaction;
  /** The id of the open turn. */
  readonly turn?: string;
}

export interface LogPage {
  readonly version: number;
  readonly events: readonly ConversationEvent[];
  /** The `from` of the next page, if there is one. */
  readonly next?: number;
}
