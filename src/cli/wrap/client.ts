// What `wrap` needs to know of a coding agent, and helpers for reading the agent's own settings.
import { existsSync, readFileSync } from 'node:fs';
import { ContextfoldError } from '../../errors.ts';
import { decodeBody } from '../../json/decode.ts';

export interface Launch {
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
}

export interface Wrapping extends Launch {
  /** A private directory, which is removed when the client ends. */
  readonly scratch: string;
  /** Returns a base URL on the proxy whose requests go on to `upstream`, which may depend on their headers. */
  route(upstream: string | ((headers: Headers) => string)): string;
}

export interface Client {
  readonly title: string;
  /** Says why the client may have sent no request through the proxy. */
  readonly bypass: string;
  /** The arguments, and the variables to add to the environment, that send the client's requests to the proxy. */
  launch(wrapping: Wrapping): Launch;
}

/** Parses settings. Ones that cannot be read stop `wrap`, since a guess could send a key to the wrong server. */
export function parseSettings<Settings>(
  name: string,
  text: () => string,
  parse: (text: string) => unknown,
): Partial<Settings> {
  try {
    const content = text();
    return (content.trim() && parse(content)) || {};
  } catch (cause) {
    // A parser's own message may quote a key.
    const { code, line } = cause as { code?: string; line?: number };
    const message = `cannot be read${line ? ` at line ${line}` : ''}: ${code ?? 'the syntax is not valid'}`;
    throw new ContextfoldError('not_configured', message, { path: name, cause });
  }
}

/** The settings in a file, or none if there is no such file. */
export const readSettings = <Settings>(file: string, parse: (text: string) => unknown): Partial<Settings> =>
  existsSync(file) ? parseSettings(file, () => decodeBody(readFileSync(file)), parse) : {};

/** Adds flags after the user's own, which leaves a subcommand first, but before a `--` that ends the flags. */
export function withFlags(args: readonly string[], ...flags: string[]): string[] {
  return args.toSpliced(args.includes('--') ? args.indexOf('--') : args.length, 0, ...flags);
}
