import type { FormatName } from './formats/format.ts';
import type { EngineName } from './kernels/kernels.ts';

/** The passes that `disable` can turn off. */
export const PASS_NAMES = [
  'exact-repeats',
  'terminal-noise',
  'superseded-lines',
  'ageing',
  'repetitive-tools',
  'old-narration',
  'repeated-messages',
  'whitespace',
  'old-media',
  'whole-exchanges',
  'host-text',
  'long-requests',
  'old-turns',
  'ledger',
] as const;
export type PassName = (typeof PASS_NAMES)[number];

/** One difference between the request and the result. It quotes no conversation text, so it is safe to log. */
export interface Edit {
  /** Index in the input's message list. For something added, the message that it sits in or before. */
  readonly message: number;
  /** The place in the input, such as `messages[4].content[0]`. */
  readonly path: string;
  /** Two user messages are `joined` into one where roles would otherwise stop alternating. Each has such an edit. */
  readonly action: 'shortened' | 'removed' | 'added' | 'joined';
  readonly pass: PassName | 'bound-thinking' | 'last-resort' | 'note' | 'recall' | 'alternation';
  readonly reason: string;
  /** Negative for something added. Over all edits it sums to `tokensBefore - tokensAfter`. */
  readonly tokensSaved: number;
  /** Whether all that was said can still be read in the result. */
  readonly lossless: boolean;
  /** What to give `recall` to get the original. */
  readonly reference?: string;
}

/** The least that a request can be brought to, and the largest share of it. */
export interface Floor {
  readonly tokens: number;
  readonly cause: 'system' | 'tools' | 'user' | 'pins' | 'last-exchange' | 'server-held' | 'unremovable';
  readonly message: string;
}

export interface Report {
  readonly format: FormatName;
  /** The engine that ran, which is `js` where WASM cannot load. */
  readonly engine: EngineName;
  /** The budget in tokens, which for `'auto'` or a share is the one that was chosen. Absent without a budget. */
  readonly budget?: number;
  /** About the size at which the next cut comes, if the cache stays warm. Absent without a budget. */
  readonly nextCut?: number;
  readonly fits: boolean;
  /** Present when `fits` is false. */
  readonly floor?: Floor;
  readonly tokensBefore: number;
  readonly tokensAfter: number;
  /** False when the counts hold an estimate. */
  readonly exact: boolean;
  readonly edits: readonly Edit[];
  /**
   * The message counts at which the history was cut. This request breaks the cache if its own count is the last. Of the
   * cuts that the budget forced, the older ones are listed only in part.
   */
  readonly cuts: readonly number[];
  /** For each message of the result, its index in the input, or -1 for one that an adapter added. */
  readonly sources: readonly number[];
  /** Indices of the removed or shortened messages that chat memory quotes in the result, in whole or in part. */
  readonly recalled: readonly number[];
  /** Whether the model is taken to bind its thinking to the prefix. */
  readonly bindsThinking: boolean;
  /** Indices of messages with a call that has no result. They are left as they are. */
  readonly unanswered: readonly number[];
}

export interface Compacted<Request> {
  readonly body: Request;
  readonly report: Report;
}

export interface TokenBreakdown {
  readonly system: number;
  readonly tools: number;
  readonly user: number;
  readonly assistant: number;
  readonly thinking: number;
  readonly arguments: number;
  readonly results: number;
  readonly media: number;
  /** Message framing and blocks of unknown types. */
  readonly other: number;
}

export interface RequestCount {
  readonly format: FormatName;
  readonly messages: number;
  readonly total: number;
  readonly exact: boolean;
  readonly breakdown: TokenBreakdown;
}

export type Protection = 'system-floor' | 'retain' | 'recent' | 'pair' | 'user';

export interface MessageScore {
  readonly message: number;
  readonly tokens: number;
  /** Weighted recency + relevance + utility − redundancy. Each signal is between 0 and 1. */
  readonly score: number;
  readonly recency: number;
  readonly relevance: number;
  readonly utility: number;
  readonly redundancy: number;
  readonly protection?: Protection;
}

export interface Passage {
  readonly reference: string;
  readonly message: number;
  readonly text: string;
}

export interface Recalled {
  readonly found: boolean;
  /** Ready to send back as the recall tool's result. For a whole reference, the exact original. */
  readonly text: string;
  readonly passages: readonly Passage[];
  /** When the original was longer than allowed: the reference that returns the rest. */
  readonly next?: string;
}
