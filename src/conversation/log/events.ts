// The stored format. Every release must open what an earlier one wrote, so a field here never changes its meaning.
// Events record outcomes, down to the bytes of a summary's note, and never the policy that led to them: the view that
// is derived from a log stays the same when the policy improves.
import type { ErrorCode } from '../../errors.ts';
import type { FormatName, Json } from '../../formats/format.ts';

export const FORMAT_VERSION = 1;

/**
 * A message of the view: the index of an original, or a message that stands in. One without `index` is our own. One that
 * is `whole` has all of its original, and something added.
 */
export type Entry = number | { readonly message: Json; readonly index?: number; readonly whole?: boolean };

/** Points to the `compaction/replace` event that shapes the view. It stands for the first `end` messages. */
export interface ReplacementRef {
  readonly seq: number;
  readonly id: string;
  readonly end: number;
  /** The id of the last of them, which tells whether the history still begins with those messages. */
  readonly lastId: number;
}

/** Points to the `message/recall` event whose quotes follow the message with this index and id. */
export interface RecallRef {
  readonly seq: number;
  readonly index: number;
  readonly id: number;
}

/** Chat memory's quotes from removed messages, which follow a person's message until the next compaction. */
export interface RecallEvent {
  readonly type: 'message/recall';
  readonly index: number;
  readonly id: number;
  readonly text: string;
  /** The indices of the messages that it quotes. */
  readonly quoted: readonly number[];
}

/** What an undo or a rewind goes back to: a replacement, and the quotes that its view had. */
export interface Restored {
  readonly replacement: ReplacementRef | null;
  readonly recalls?: readonly RecallRef[];
}

/** `turn` is null for a `prepare` that ran outside `turn`, and so was a turn of its own. */
export type Owner = { readonly kind: 'turn'; readonly turn: string | null } | { readonly kind: 'manual' };
export type Stability = 'selected-span' | 'whole-surface';
export type Method = 'summary' | 'fold';

/** A claim that lapses at `until`, in milliseconds since 1970, unless it is renewed. */
export interface Lease {
  readonly id: string;
  readonly until: number;
  /** Names its holder's process, where the store names processes. */
  readonly process?: string;
  /** Its holder also holds the store's lock of this `id`, and so is gone once that lock is free. */
  readonly locked?: boolean;
}

export interface Replacement {
  /** What the model sees in the place of the first `end` messages. */
  readonly entries: readonly Entry[];
  readonly end: number;
  readonly budget: number;
  readonly tokensBefore: number;
  readonly tokensAfter: number;
  /** What the summariser wrote. A fold repeats the summary that its view shows. */
  readonly summary?: string;
  /** The budget that the conversation was opened with, where `compact` was given a smaller one. */
  readonly usualBudget?: number;
  /** How many messages the history held. Older logs lack this field and those after it. */
  readonly historyLength?: number;
  /** The characters of the originals between the summary before it and `end`. */
  readonly size?: number;
  /** The indices of the messages that it kept because they were pinned, in the log or by an option. */
  readonly pinned?: readonly number[];
}

export interface ReplaceEvent extends Replacement {
  readonly type: 'compaction/replace';
  readonly id: string;
  readonly method: Method;
  /** What an undo goes back to. */
  readonly previous: ReplacementRef | null;
  readonly previousRecalls?: readonly RecallRef[];
  /** For a fold, the `seq` of the latest summary. */
  readonly base: number | null;
}

export interface MessageEvent {
  readonly type: 'message';
  /** Its place in the history. A rewind frees places, so they recur. */
  readonly index: number;
  /** Its place among all messages ever appended. */
  readonly id: number;
  /** The view that it follows from. Thinking that is bound to its prefix is valid in that view alone. */
  readonly revision: string;
  /** On the first message of an append with an idempotency key: the key, and how many messages came with it. */
  readonly key?: string;
  readonly count?: number;
  /** The event `seq` had used the key, for messages since rewound. The first `held` of this append were still there. */
  readonly reuse?: { readonly seq: number; readonly held: number };
  readonly message: Json;
}

export interface RequestEvent {
  readonly type: 'conversation/request';
  /** Everything in a request but its messages. */
  readonly fields: Json;
  /** The model, the system text or the tools changed, and with them the prefix. */
  readonly newPrefix: boolean;
}

export interface StartEvent extends Lease {
  readonly type: 'compaction/start';
  readonly method: Method;
  readonly owner: Owner;
  readonly requestedBy: string;
  readonly stability: Stability;
  readonly end: number;
}

export interface EndEvent {
  readonly type: 'compaction/end';
  readonly id: string;
  readonly outcome: 'committed' | 'failed' | 'abandoned';
  readonly code?: ErrorCode;
}

export type EventBody =
  | { readonly type: 'conversation/create'; readonly version: number; readonly id: string }
  | { readonly type: 'conversation/format'; readonly format: FormatName; readonly settled: boolean }
  | RequestEvent
  | MessageEvent
  | RecallEvent
  | { readonly type: 'message/pin'; readonly index: number; readonly pinned: boolean }
  | ({ readonly type: 'history/rewind'; readonly length: number } & Restored)
  | ({ readonly type: 'turn/start' } & Lease)
  | { readonly type: 'turn/end'; readonly id: string }
  | { readonly type: 'lease/renew'; readonly id: string; readonly until: number }
  | StartEvent
  | ReplaceEvent
  | EndEvent
  | ({ readonly type: 'compaction/undo'; readonly id: string } & Restored);

/** `seq` counts from 0 with no gaps. `at` is in milliseconds since 1970. */
export type ConversationEvent = EventBody & { readonly seq: number; readonly at: number };
