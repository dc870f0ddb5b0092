// What `wrap` needs to know of a coding agent, and helpers for reading the agent's own settings.
import { existsSync, readFileSync } from 'node:fs';
import { type ParseError, parse } from 'jsonc-parser';
import { ContextfoldError } from '../../errors.ts';
import { decodeBody } from '../../json/decode.ts';

export interface Launch {
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
}

/** A client's program as the user would have started it, with the whole environment. */
export interface Program extends Launch {
  readonly command: string;
}

export interface Upstream {
  readonly baseUrl: string;
  /** Headers that the client would have sent there, and does not send to the proxy. */
  readonly headers?: Readonly<Record<string, string>>;
}

export interface Wrapping extends Program {
  /** Contextfold's state directory. */
  readonly state: string;
  /** Returns a base URL on the proxy whose requests go on to `upstream`, which may depend on the request. */
  route(upstream: string | ((request: Request) => Upstream | Promise<Upstream>)): string;
}

/** The arguments, and the variables to add to the environment, that send a client's requests to the proxy. */
export interface Wrapped extends Launch {
  /** Set if it is already known that the client will not use the proxy, and says why. */
  readonly bypass?: string;
  /** The size of request, in the provider's tokens, at which the client would compact by itself. It never rejects. */
  limit?(model: string, headers: Headers): number | undefined | Promise<number | undefined>;
  /** Shows a line about a request in the client's interface. It holds the live view's token, so it must stay private. */
  notify?(line: string, request: Headers, response: Headers): void;
  /** Called when the client's process has ended. Gives `ended` if it left conversations that still use the proxy. */
  finish?(): Promise<{ readonly ended?: Promise<void> }>;
}

export interface Client {
  readonly title: string;
  /** Says why the client may have sent no request through the proxy. */
  readonly bypass: string;
  launch(wrapping: Wrapping): Wrapped | Promise<Wrapped>;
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

/** Parses JSON that may have comments and trailing commas. */
export function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  if (errors.length > 0) throw new SyntaxError();
  return value;
}

/** The settings in a file, or none if there is no such file. */
export const readSettings = <Settings>(file: string, parse: (text: string) => unknown): Partial<Settings> =>
  existsSync(file) ? parseSettings(file, () => decodeBody(readFileSync(file)), parse) : {};

/** Adds flags after the user's own, which leaves a subcommand first, but before a `--` that ends the flags. */
export function withFlags(args: readonly string[], ...flags: string[]): string[] {
  return args.toSpliced(args.includes('--') ? args.indexOf('--') : args.length, 0, ...flags);
}
