import { parseArgs } from 'node:util';
import type { dataOptions } from '../described-options.ts';
import { ContextfoldError } from '../errors.ts';
import { FORMAT_NAMES } from '../formats/format.ts';
import { budgetFrom, wholeNumber } from '../input/numbers.ts';
import { type CompactOptions, checkCompactOptions } from '../options.ts';
import { PASS_NAMES } from '../report.ts';

export interface Flag {
  /** What stands for its value in the help. A flag without one is a switch. */
  readonly value?: string;
  readonly help: string;
  /** Turns every use of the flag into the option's value. By default, the last use as it was typed. */
  readonly read?: (uses: string[]) => unknown;
}

/** Flags by the name of the option that they set: `pinTools` is typed `--pin-tools`. */
export type Flags = Readonly<Record<string, Flag>>;

const kebab = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
const last = (uses: string[]): string => uses[uses.length - 1];
const items = (uses: string[]): string[] =>
  uses.flatMap((use) => use.split(',').map((item) => item.trim())).filter(Boolean);

export const usageError = (message: string): ContextfoldError => new ContextfoldError('invalid_option', message);

/** `32000`, `32,000`, `32_000` or `32k`. `32.000` is refused, since it means two things. */
function decimal(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text)) return Number(text);
  throw new Error(`expected a number such as 0.5, got "${text}"`);
}

function truth(text: string): boolean {
  if (text === 'true' || text === 'false') return text === 'true';
  throw new Error(`expected true or false, got "${text}"`);
}

function weight(text: string): [string, number] {
  const [name, value] = text.split('=');
  if (value === undefined) throw new Error(`expected NAME=NUMBER, got "${text}"`);
  return [name, decimal(value)];
}

function modelField(text: string): [string, number] {
  const [name, value] = text.split('=');
  return value !== undefined && (name === 'window' || name === 'replyTokens')
    ? [name, wholeNumber(value)]
    : weight(text);
}

const wholeFlag = (help: string): Flag => ({ value: 'N', help, read: (uses) => wholeNumber(last(uses)) });
export const booleanFlag = (help: string): Flag => ({ value: 'BOOLEAN', help, read: (uses) => truth(last(uses)) });
export const decimalFlag = (help: string): Flag => ({ value: 'X', help, read: (uses) => decimal(last(uses)) });

export const COUNT_FLAGS = {
  format: { value: 'NAME', help: `${FORMAT_NAMES.join(', ')}. Detected by default.` },
  model: { value: 'NAME', help: 'The model, for a request that does not name it.' },
  modelInfo: {
    value: 'NAME=X,…',
    help: 'Overrides the model table: window, replyTokens, tokenScale, cacheRead, cacheWrite, inputPrice, outputPrice.',
    read: (uses) => Object.fromEntries(uses.flatMap((use) => items([use.replace(/,(?=\d{3})/g, '_')])).map(modelField)),
  },
  counter: { value: 'NAME', help: 'model (the default) errs high for the model; o200k is visible text, exactly.' },
  engine: { value: 'NAME', help: 'wasm (the default) or js. The output is the same.' },
} satisfies Flags;

export const COMPACT_FLAGS: Record<keyof typeof dataOptions, Flag> = {
  budget: {
    value: 'N',
    help: 'Tokens for the whole input, a share of the window such as 60%, or auto. Without it, only lossless edits are made.',
    read: (uses) => budgetFrom(last(uses)),
  },
  ...COUNT_FLAGS,
  pins: {
    value: 'N,…',
    help: 'Messages that stay as they are, counted from 0.',
    read: (uses) => items(uses).map((item) => wholeNumber(item.replace(/^m/, ''))),
  },
  pinTools: { value: 'NAME,…', help: 'Tools whose calls and results stay as they are.', read: items },
  pinFiles: { value: 'PATH', help: 'A file whose reads and edits stay as they are. Repeatable.', read: (uses) => uses },
  maxBytes: wholeFlag('The most bytes of media and text in the messages. Old media leaves first.'),
  goal: { value: 'TEXT', help: 'What relevance is measured against. Taken from the conversation by default.' },
  notices: {
    value: 'TEXT',
    help: 'The opening of a host notice of which only the latest must stay. Repeatable.',
    read: (uses) => uses,
  },
  disable: { value: 'PASS,…', help: `Passes to turn off: ${PASS_NAMES.join(', ')}.`, read: items },
  since: wholeFlag('How many messages had been sent uncompacted before compaction began.'),
  cutAt: {
    value: 'N,…',
    help: 'Numbers of messages. The request that ended after so many is cut, even if it fits.',
    read: (uses) => items(uses).map((item) => wholeNumber(item)),
  },
  clientLimit: wholeFlag("The size, in the provider's tokens, at which the client compacts by itself."),
  everyRequest: { help: 'Every request of this conversation was compacted with these options.' },
  recall: booleanFlag('false stops removed turns from coming back in a chat.'),
  recent: wholeFlag('How many of the latest model turns a cut leaves alone, room allowing.'),
  keep: decimalFlag('The share of the room above protected text that a cut leaves filled.'),
  ledgerShare: decimalFlag('The most that the ledger takes of what a cut leaves.'),
  halfLife: decimalFlag('Messages after which recency halves.'),
  duplicateThreshold: decimalFlag('The similarity from which a message counts as redundant.'),
  weights: {
    value: 'NAME=X,…',
    help: 'Weights of recency, relevance, utility and redundancy.',
    read: (uses) => Object.fromEntries(items(uses).map(weight)),
  },
};

/** The same error, naming the flag where it named the option. */
export function inTermsOfFlags(error: ContextfoldError): string {
  const flag = `--${kebab(error.path.split(/[.[]/)[0])}`;
  return error.path ? flag + error.message.slice(error.path.length) : error.message;
}

/** The arguments that come before the first one that is neither a flag nor a flag's value. */
export function leadingFlags(args: string[], flags: Flags): string[] {
  const takesValue = (arg: string): boolean =>
    Object.entries(flags).some(([name, { value }]) => value && arg === `--${kebab(name)}`);
  let end = 0;
  while (args[end]?.startsWith('-')) end += takesValue(args[end]) ? 2 : 1;
  return args.slice(0, end);
}

export function parseFlags(args: string[], flags: Flags): { files: string[]; values: Record<string, unknown> } {
  const options = Object.entries(flags).map(([name, { value }]) => [
    kebab(name),
    { type: value ? 'string' : 'boolean', multiple: true },
  ]);
  let parsed: { values: Record<string, unknown>; positionals: string[] };
  try {
    parsed = parseArgs({ args, options: Object.fromEntries(options), allowPositionals: true });
  } catch (error) {
    throw usageError((error as Error).message.split(/\.\s/)[0]);
  }
  const values: Record<string, unknown> = {};
  for (const [name, { read = last }] of Object.entries(flags)) {
    const uses = parsed.values[kebab(name)] as string[] | undefined;
    try {
      if (uses) values[name] = read(uses);
    } catch (error) {
      throw new ContextfoldError('invalid_option', (error as Error).message, { path: name });
    }
  }
  return { files: parsed.positionals, values };
}

/** The library's options among the parsed flags, checked before any input is read. */
export function libraryOptions(values: Record<string, unknown>): CompactOptions {
  return checkCompactOptions(Object.fromEntries(Object.entries(values).filter(([name]) => name in COMPACT_FLAGS)));
}

const HELP_COLUMN = 27;

export function flagHelp(flags: Flags): string {
  const lines = Object.entries(flags).map(([name, { value = '', help }]) => {
    const wrapped = help.replace(/(.{1,72})(?: |$)/g, `$1\n${' '.repeat(HELP_COLUMN)}`).trimEnd();
    const usage = `  --${kebab(name)} ${value}`;
    return (usage.length < HELP_COLUMN ? usage.padEnd(HELP_COLUMN) : `${usage}\n${' '.repeat(HELP_COLUMN)}`) + wrapped;
  });
  return lines.join('\n');
}
