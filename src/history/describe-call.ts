// What a call does, read from the shape of its arguments. Tool names differ between agents, so they decide little.

import type { Json, Part } from '../formats/format.ts';
import { fieldsOf, objectsIn } from '../formats/shape.ts';
import { tryParse } from '../json/try-parse.ts';
import { scriptCalls } from './script-calls.ts';
import { printedFile, splitDirectory, writtenFile } from './shell.ts';
import { textCallOf } from './text-calls.ts';

/** Text that an edit puts in the place of other text. An insertion has no text `before`. */
export interface Replacement {
  readonly before: string;
  readonly after: string;
  readonly everywhere?: boolean;
}

/** What a call does to a file. A read of part of a file has `firstLine`, which is NaN if the call does not say. */
export type Access =
  | { readonly kind: 'read'; readonly firstLine?: number }
  | { readonly kind: 'delete' }
  | { readonly kind: 'write'; readonly content: string }
  | { readonly kind: 'edit'; readonly replacements: readonly Replacement[] };

export interface Action {
  readonly kind: 'file' | 'command' | 'call';
  readonly tool: string;
  /** The path, the command or the tool's name. */
  readonly subject: string;
  /** The arguments, parsed if they are JSON. */
  readonly input: unknown;
  /** Where a command ran, if arguments of its own name a directory or a machine. */
  readonly directory?: string;
  readonly access?: Access;
  /** For a file that a patch or a command names: the line in which it does. */
  readonly line?: string;
}

const PATH_KEY = /^(.*[_-]?path|file_?name|file|target_file)$/i;
const SEARCH_KEY = /^(pattern|query|regex|glob)$/i;
const COMMAND_KEY = /^(command|commands|cmd)$/i;
const PLACE_KEY = /(dir(ectory)?|cwd|path|folder|project|repo|host|server|container|pod)(_?(name|id))?$/i;
const BEFORE_KEY = /^(old|search|find)_?(str|text|content|$)/i;
const AFTER_KEY = /^(new_?(str|text|content|$)|replace(ment)?$)/i;
const CONTENT_KEY = /^(contents?|file_?text|text|code|code_edit|new_?(str|text|content|source).*)$/i;
const START_KEY = /^(offset|start(_?line.*)?|line_?start|view_range)$/i;
const LIMIT_KEY = /^(limit|end(_?line.*)?|line_?end|head|tail|max_?lines|length)$/i;
/** Tests, linters and requests take a path too. Output is a file's text only if the call's name says that it reads. */
const READS = /\b(read|view|open|cat|(get|show|load) (text )?file)/;
const NOT_THE_TEXT = /\b(ls|list|tree|dir|upload|send|post|ask|message|comment|stat|info|outline|metadata)/;
/** Other tools have a `command` too, which is one word that chooses among their operations. */
const RUNS_COMMANDS = /(?<!sla)sh|exec|run|term|^command|cmd/i;
const PATCH_OPENING = /^(?:\*\*\* Begin Patch|@@ -\d)/m;
const PATCH_HEADER = /^(?:\*\*\* (Add|Update|Delete) File: |\+\+\+ (?:b\/)?)([^\t\r]+)/;
const MOVE = '*** Move to: ';
const SEARCH_OPENING = /^[<-]{3,9} SEARCH\n(?:(?::\w+:.*\n)+-+\n)?/m;
const MAX_DEPTH = 8;

/** A tool's name as lower-case words: `askUser_question` gives "ask user question". */
export const wordsOf = (tool: string): string =>
  tool
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[\W_]+/g, ' ')
    .toLowerCase();

/** The object or list that a string holds as JSON, or else the value as it is. */
export function parsed(input: unknown): unknown {
  if (typeof input !== 'string' || !/^\s*[{[]/.test(input)) return input;
  return tryParse(input) ?? input;
}

/** Every string in a call's arguments, which is the text that the model wrote there. */
export function stringsIn(value: unknown, into: string[] = [], depth = 0): string[] {
  if (typeof value === 'string') into.push(value);
  else if (Number.isSafeInteger(value)) into.push(String(value));
  else if (typeof value === 'object' && value !== null && depth < MAX_DEPTH) {
    for (const inner of Object.values(value)) stringsIn(inner, into, depth + 1);
  }
  return into;
}

/** The value of the first field whose name matches, and that has a value. */
export function fieldOf(fields: Json, name: RegExp): unknown {
  for (const key in fields) if (name.test(key) && fields[key] !== null && fields[key] !== undefined) return fields[key];
  return undefined;
}

export function textField(fields: Json, name: RegExp): string | undefined {
  const value = fieldOf(fields, name);
  return typeof value === 'string' ? value : undefined;
}

/** What a patch does to each of its files. */
function patchedFiles(patch: string): [path: string, access: Access, line: string][] {
  const files: { path: string; line: string; verb: string; hunks: [string[], string[]][] }[] = [];
  for (const line of patch.split('\n')) {
    const header = PATCH_HEADER.exec(line);
    const hunks = files.at(-1)?.hunks;
    if (header) files.push({ path: header[2], line, verb: header[1], hunks: [[[], []]] });
    else if (hunks && line.startsWith(MOVE)) {
      files[files.length - 1].verb = 'Delete';
      files.push({ path: line.slice(MOVE.length), line, verb: '', hunks: [[[], []]] });
    } else if (line.startsWith('@@') || line.startsWith('*** ')) hunks?.push([[], []]);
    else if (hunks && /^[ +-]|^$/.test(line) && !line.startsWith('--- ')) {
      if (line[0] !== '+') hunks[hunks.length - 1][0].push(line.slice(1));
      if (line[0] !== '-') hunks[hunks.length - 1][1].push(line.slice(1));
    }
  }
  return files.map(({ path, line, verb, hunks }) => {
    const all = hunks.map(([before, after]) => ({ before: before.join('\n'), after: after.join('\n') }));
    if (verb === 'Delete') return [path, { kind: 'delete' }, line];
    if (verb === 'Add') return [path, { kind: 'write', content: all[0].after }, line];
    return [path, { kind: 'edit', replacements: all.filter(({ before, after }) => before !== after) }, line];
  });
}

function replacementsOf(edit: Json): Replacement[] {
  const before = textField(edit, BEFORE_KEY);
  const after = textField(edit, AFTER_KEY);
  if (before !== undefined && after !== undefined)
    return [{ before, after, everywhere: Boolean(fieldOf(edit, /all$/i)) }];
  const blocks =
    textField(edit, /^diff$/i)
      ?.split(SEARCH_OPENING)
      .slice(1) ?? [];
  return blocks.map((block) => {
    const [before, after = ''] = block.split(/\n[>+]{3,9} REPLACE/)[0].split(/\n={3,9}(?:\n|$)/);
    return { before, after };
  });
}

function accessOf(tool: string, fields: Json): Access | undefined {
  const replacements = replacementsOf(fields);
  for (const value of Object.values(fields))
    for (const edit of objectsIn(value)) for (const each of replacementsOf(edit)) replacements.push(each);
  if (replacements.length) return { kind: 'edit', replacements };
  // An MCP tool's name begins with its server's.
  const words = wordsOf(`${tool.split('__').at(-1)} ${commandOf(fields) ?? ''}`);
  if (NOT_THE_TEXT.test(words)) return undefined;
  if (/\b(delete|remove)( file)? $|\bdelete$/.test(words)) return { kind: 'delete' };
  const content = textField(fields, CONTENT_KEY);
  // A change that cannot be replayed counts as a write of nothing, after which none of the file's text is known.
  if (content !== undefined && fieldOf(fields, START_KEY) === undefined) {
    const appends =
      fields.append === true || /append|insert/i.test(stringsIn([tool, fields.mode, fields.command]).join());
    return appends ? { kind: 'edit', replacements: [{ before: '', after: content }] } : { kind: 'write', content };
  }
  if ((content !== undefined || /edit|write|patch|replace/i.test(tool)) && fields.command !== 'view')
    return { kind: 'write', content: '' };
  if (!READS.test(words)) return undefined;
  const start = [fieldOf(fields, START_KEY)].flat()[0];
  if (start !== undefined) return { kind: 'read', firstLine: Number(stringsIn(start)[0]) };
  return { kind: 'read', firstLine: fieldOf(fields, LIMIT_KEY) === undefined ? undefined : Number.NaN };
}

export const isAbsolute = (path: string): boolean => /^([/~]|[a-z]:)/i.test(path);

const within = (directory: string | undefined, path: string): string =>
  !directory || isAbsolute(path) ? path : `${directory.replace(/\/$/, '')}/${path.replace(/^\.\//, '')}`;

function commandOf(fields: Json): string | undefined {
  const command = fieldOf(fields, COMMAND_KEY);
  if (!Array.isArray(command)) return typeof command === 'string' ? command : undefined;
  return /^-l?c$/.test(command[1]) && command.length === 3 ? String(command[2]) : command.join(' ');
}

function actionsOf(tool: string, input: unknown): Action[] {
  const fields = fieldsOf(input);
  const file = (subject: string, access: Access, line?: string): Action => ({
    kind: 'file',
    tool,
    subject,
    input,
    access,
    line,
  });
  const command = commandOf(fields);
  const path = textField(fields, PATH_KEY);
  const isAboutFile = path && !path.includes('\n') && !fieldOf(fields, SEARCH_KEY) && !command?.includes(' ');
  const access = isAboutFile ? accessOf(tool, fields) : undefined;
  if (path && access) return [file(path, access)];

  const script = typeof input === 'string' ? input : textField(fields, /^(code|script|input)$/);
  const inner = scriptCalls(script ?? '');
  if (inner.length) return inner.flatMap((call) => actionsOf(call.tool, call.input));

  const places = Object.keys(fields).map((key) => (PLACE_KEY.test(key) && fields[key]) || undefined);
  const named = stringsIn(places).join(':') || undefined;
  const patch = stringsIn(input).find((text) => PATCH_OPENING.test(text));
  const patched = patch ? patchedFiles(patch) : [];
  if (patched.length) return patched.map(([subject, change, line]) => file(within(named, subject), change, line));
  if (command === undefined || !(/\s/.test(command) || RUNS_COMMANDS.test(tool)))
    return [{ kind: 'call', tool, subject: tool, input }];

  const subject = command.trim();
  const { directory: entered, rest } = splitDirectory(subject);
  const directory = entered ? within(named, entered) : named;
  const printed = printedFile(rest);
  if (printed)
    return [file(within(directory, printed.path), { kind: 'read', firstLine: printed.firstLine }, `$ ${subject}`)];
  const written = writtenFile(rest);
  if (!written) return [{ kind: 'command', tool, subject, input, directory: named }];
  return [
    file(
      within(directory, written.path),
      accessOf(tool, { content: written.content, append: written.appends }) as Access,
    ),
  ];
}

/** The actions of a call, or of the call that a reply ends in. A patch has one for each of its files. */
export function describeCall(part: Part): Action[] {
  const call = part.kind === 'assistant' ? textCallOf(part.text) : part;
  return actionsOf(call?.tool ?? '', parsed(call?.input));
}
