// What the page and its Web Worker say to each other. The conversation itself stays in the worker.
import type { Replay } from '../../src/replay/replay.ts';
import type { MessageScore, Report, TokenBreakdown } from '../../src/report.ts';

export interface Settings {
  readonly budget: number;
  readonly pins: number[];
}

export interface MessageView {
  readonly speaker: string;
  readonly preview: string;
  readonly score: MessageScore;
}

export interface Loaded {
  /** How many conversations the file holds. */
  readonly choices: number;
  readonly about: string;
  readonly tokens: number;
  readonly messages: readonly MessageView[];
}

export interface Outcome {
  readonly fate: 'kept' | 'shortened' | 'removed';
  readonly reasons: readonly string[];
  /** What is left of the message itself. */
  readonly tokensAfter: number;
  /** The ledger, if it rides in this message. */
  readonly notes: number;
}

export interface Result {
  readonly report: Pick<Report, 'fits' | 'floor' | 'tokensBefore' | 'tokensAfter' | 'exact' | 'engine'>;
  readonly before: TokenBreakdown;
  readonly after: TokenBreakdown;
  readonly outcomes: readonly Outcome[];
}

export interface Detail {
  readonly original: string;
  /** Present when the message is sent with other text. */
  readonly sent?: string;
}

export interface Heat {
  readonly name: string;
  /** The median milliseconds of each engine. */
  readonly wasm: number;
  readonly js: number;
  readonly agree: boolean;
}

export interface Calls {
  /** Without a file, the sample. */
  open(file?: Blob): Promise<Loaded>;
  choose(index: number): Loaded;
  compact(settings: Settings): Result;
  replay(settings: Settings, prices: { read: number; write: number }): Replay;
  detail(message: number): Detail;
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
