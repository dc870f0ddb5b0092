// What the page and its Web Worker say to each other. The conversation itself stays in the worker.
import type { Budget } from '../../src/models/budget.ts';
import type { ModelInfo } from '../../src/models/model.ts';
import type { Replay } from '../../src/replay/replay.ts';
import type { MessageScore, Report, TokenBreakdown } from '../../src/report.ts';

/** What the user has chosen. Each is an option of `replay`. */
export interface Settings {
  readonly budget: Budget;
  readonly pins: number[];
  /** Absent for the model that the conversation names. */
  readonly model?: string;
  readonly modelInfo?: ModelInfo;
}

export interface MessageView {
  readonly speaker: string;
  readonly preview: string;
}

export interface Loaded {
  readonly about: string;
  readonly model: string | undefined;
  readonly messages: readonly MessageView[];
}

export interface Outcome {
  readonly fate: 'kept' | 'shortened' | 'recalled' | 'removed';
  readonly reasons: readonly string[];
  readonly score: MessageScore;
  /** What is left of the message itself. */
  readonly tokensAfter: number;
  /** The tokens that Contextfold added to the message or just before it, such as the notes. */
  readonly added: number;
}

export interface Result {
  readonly report: Pick<Report, 'budget' | 'floor' | 'tokensBefore' | 'tokensAfter' | 'exact'>;
  readonly before: TokenBreakdown;
  readonly after: TokenBreakdown;
  readonly outcomes: readonly Outcome[];
}

/** The latest request of a running agent. */
export interface Followed extends Result {
  readonly messages: readonly MessageView[];
  /** How many messages the conversation had at its latest cut. */
  readonly lastCut: number | undefined;
  readonly summary: string | undefined;
}

export interface Detail {
  readonly original: string;
  /** Present when the message is sent with other text. */
  readonly sent?: string;
  /** The text of the messages that Contextfold put in just before this one, such as the notes. */
  readonly addedBefore?: string;
}

/** A run of lines that all come from the original message, or that Contextfold all put there. */
export interface Stretch {
  readonly text: string;
  readonly isAdded: boolean;
}

/** One piece of the compacted request: its tools, its system text or a message. */
export interface Section {
  readonly title: string;
  /** The original messages that it holds. */
  readonly messages: readonly number[];
  readonly stretches: readonly Stretch[];
}

export interface Heat {
  readonly name: string;
  /** The median milliseconds of each engine. */
  readonly wasm: number;
  readonly js: number;
  readonly agree: boolean;
}

export interface Calls {
  /** Opens one of the conversations in a file. Without a file, the sample. `choices` names them all. */
  open(file: Blob | undefined, choice: number): Promise<Loaded & { readonly choices: readonly string[] }>;
  /** Opens another conversation of the same file. */
  choose(choice: number): Loaded;
  firstBudget(settings: Omit<Settings, 'budget'>): Budget;
  /** The last request of the replay. */
  compact(settings: Settings): Result;
  replay(settings: Settings): Replay;
  /** Opens the JSON of a `LiveConversation`, as it was really compacted. */
  follow(json: Blob, model: string | undefined): Promise<Followed>;
  /** This and `sections` describe the latest `compact` or `follow`. */
  detail(message: number): Detail;
  sections(): Section[];
  /** The messages that hold a text, whatever its case and spacing. */
  search(text: string): number[];
  /** What the model would get, and the messages that it comes from. */
  recall(referenceOrQuery: string): { text: string; messages: number[] };
  download(settings: Settings): Blob;
  race(settings: Settings): Heat[];
}

export interface Call {
  readonly id: number;
  readonly name: keyof Calls;
  readonly args: unknown[];
}

export interface Answer {
  readonly id: number;
  readonly value?: unknown;
  readonly error?: string;
}
