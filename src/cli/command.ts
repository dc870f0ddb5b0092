import type { CompactOptions } from '../options.ts';
import type { Flags } from './flags.ts';

export const EXIT = { ok: 0, badInput: 1, badUsage: 2, overBudget: 3 } as const;

export interface Invocation {
  /** Never empty. `-` is standard input. */
  readonly files: readonly string[];
  readonly options: CompactOptions;
  readonly values: Readonly<Record<string, unknown>>;
}

export interface Command {
  readonly usage: string;
  readonly summary: string;
  readonly flags: Flags;
  /** Resolves to the exit code. */
  run(invocation: Invocation): Promise<number>;
}
