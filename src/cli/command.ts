import type { CompactOptions } from '../options.ts';
import type { Flags } from './flags.ts';

export const EXIT = { ok: 0, badInput: 1, badUsage: 2, overBudget: 3, noSuchProgram: 127 } as const;

/** The flags that were given, under the names of their options. */
export type Values = Readonly<Record<string, unknown>>;

export interface Invocation {
  /** Never empty. `-` is standard input. */
  readonly files: readonly string[];
  readonly options: CompactOptions;
  readonly values: Values;
}

/** A command that reads files. */
export interface Command {
  readonly usage: string;
  readonly summary: string;
  readonly flags: Flags;
  /** Resolves to the exit code. */
  run(invocation: Invocation): Promise<number>;
}

/** A command that runs a server. */
export interface ServerCommand extends Omit<Command, 'run'> {
  /** Ends its help. */
  readonly notes: string;
  /** Set if only some of the arguments are meant for Contextfold. */
  ownArguments?(args: string[]): string[];
  /** Resolves to the exit code. */
  start(args: string[]): Promise<number>;
}
