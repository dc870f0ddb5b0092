import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { getSystemErrorMap } from 'node:util';
import { ContextfoldError } from '../errors.ts';
import { type Recording, readInput } from '../input/read.ts';
import { EXIT, type Invocation } from './command.ts';

export const print = (text: string): unknown => process.stdout.write(`${text}\n`);
export const tell = (text: string): unknown => process.stderr.write(`${text}\n`);

/** Rows as aligned columns: the first to the left, the others to the right. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths = rows[0].map((_, column) => rows.reduce((most, row) => Math.max(most, row[column].length), 0));
  const pad = (cell: string, column: number): string =>
    column ? cell.padStart(widths[column]) : cell.padEnd(widths[0]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** Why a file could not be used, if the fault is the file's. */
function causeOf(error: unknown): string | undefined {
  if (ContextfoldError.is(error)) return error.code === 'invalid_option' ? undefined : error.message;
  const { errno, code } = error as NodeJS.ErrnoException;
  if (code === 'EISDIR') return 'is a directory; name the files in it';
  return errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1];
}

export interface Named extends Recording {
  /** The file, and a number if the file holds several conversations. */
  readonly name: string;
  /** What the file is, such as a Claude Code log. */
  readonly kind: string;
}

/** Visits every conversation of every file. A file that cannot be read is reported, and the others still count. */
export async function eachConversation({ files, options }: Invocation, visit: (named: Named) => void): Promise<number> {
  let exit: number = EXIT.ok;
  for (const file of files) {
    const name = file === '-' ? 'standard input' : file;
    try {
      const stream = Readable.toWeb(file === '-' ? process.stdin : createReadStream(file));
      const { kind, recordings, notes } = await readInput(stream as ReadableStream, options.format);
      for (const note of notes) tell(`${name}: ${note}`);
      for (const [index, recording] of recordings.entries()) {
        visit({ name: recordings.length > 1 ? `${name} #${index + 1}` : name, kind, ...recording });
      }
    } catch (error) {
      const cause = causeOf(error);
      if (cause === undefined) throw error;
      tell(`contextfold: ${name}: ${cause}`);
      exit = EXIT.badInput;
    }
  }
  return exit;
}
