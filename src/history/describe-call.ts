// What a call does, read from the shape of its arguments. Tool names differ between agents, so they decide little.
import type { Json, Part } from '../formats/format.ts';
import { isObject } from '../formats/shape.ts';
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
  | { readonly kind: 'write'; readonly content: string }
  | { readonly kind: 'edit'; readonly replacements: readonly Replacement[] };

export interface Action {
  readonly kind: 'file' | 'command' | 'call';
  readonly tool: string;
  /** The path, the command or the tool's name. */
  readonly subject: string;
  /** The arguments, parsed if they are JSON. */
  readonly input: unknown;
  /** The directory that a command ran in, if an argument of its own names one. */
  readonly directory?: string;
  readonly access?: Access;
}

const PATH_KEY = /^(.*[_-]?path|file_?name|file|target_file)$/i;
const SEARCH_KEY = /^(pattern|query|regex|glob)$/i;
const COMMAND_KEY = /^(command|commands|cmd)$/i;
const DIRECTORY_KEY = /^(workdir|cwd|dir|directory|dir_path|working_dir(ectory)?)$/i;
const BEFORE_KEY = /^(old|search|find)_?(str|text|content|$)/i;
const AFTER_KEY = /^(new_?(str|text|content|$)|replace(ment)?$)/i;
const CONTENT_KEY = /^(contents?|file_?text|text|code|code_edit|new_?(str|text|content|source).*)$/i;
const START_KEY = /^(offset|start(_?line.*)?|line_?start|view_range)$/i;
const LIMIT_KEY = /^(limit|end(_?line.*)?|line_?end|head|tail|max_?lines|length)$/i;
/** A call that has only a path reads the file, unless its name says that it does something else. */
const NOT_A_READ =
  /(^|[^a-z])(ls|list|tree|dir|del|remove|rm|move|rename|copy|create|mkdir|upload|send|present|stat|info)/i;
const PATCH_HEADER = /^(?:\*\*\* (Add|Update|Delete) File: |\+\+\+ (?:b\/)?)([^\t\r]+)/;
const SEARCH_BLOCK = /^[<-]{3,} SEARCH\n([\s\S]*?)\n={3,}\n([\s\S]*?)\n?[>+]{3,} REPLACE/gm;
const MAX_DEPTH = 8;

function parsed(input: unknown): unknown {
  if (typeof input !== 'string' || !input.trimStart().startsWith('{')) return input;
  try {
    return JSON.parse(input);
  } catch {
    return input;
  }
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
function patchedFiles(patch: string): [string, Access][] {
  const files: { path: string; verb: string; hunks: [string[], string[]][] }[] = [];
  for (const line of patch.split('\n')) {
    const header = PATCH_HEADER.exec(line);
    const hunks = files.at(-1)?.hunks;
    if (header) files.push({ path: header[2], verb: header[1], hunks: [[[], []]] });
    else if (line.startsWith('@@') || line.startsWith('*** ')) hunks?.push([[], []]);
    else if (hunks && /^[ +-]|^$/.test(line) && !line.startsWith('--- ')) {
      if (line[0] !== '+') hunks[hunks.length - 1][0].push(line.slice(1));
      if (line[0] !== '-') hunks[hunks.length - 1][1].push(line.slice(1));
    }
  }
  return files.map(({ path, verb, hunks }) => {
    const all = hunks.map(([before, after]) => ({ before: before.join('\n'), after: after.join('\n') }));
    if (verb === 'Add' || verb === 'Delete') return [path, { kind: 'write', content: all[0].after }];
    return [path, { kind: 'edit', replacements: all.filter(({ before, after }) => before !== after) }];
  });
}

function replacementsOf(fields: Json): Replacement[] {
  const lists = Object.values(fields).filter(Array.isArray);
  return [fields, ...lists.flat().filter(isObject)].flatMap((edit): Replacement[] => {
    const [before, after] = [textField(edit, BEFORE_KEY), textField(edit, AFTER_KEY) ?? ''];
    if (before !== undefined) return [{ before, after, everywhere: Boolean(fieldOf(edit, /all$/i)) }];
    const blocks = textField(edit, /^diff$/i)?.matchAll(SEARCH_BLOCK) ?? [];
    return [...blocks].map((block) => ({ before: block[1], after: block[2] }));
  });
}

function accessOf(tool: string, fields: Json): Access | undefined {
  const replacements = replacementsOf(fields);
  if (replacements.length) return { kind: 'edit', replacements };
  const content = textField(fields, CONTENT_KEY);
  if (content !== undefined) {
    const appends = fields.append === true || /append|insert/i.test(`${tool} ${fields.mode} ${fields.command}`);
    return appends ? { kind: 'edit', replacements: [{ before: '', after: content }] } : { kind: 'write', content };
  }
  if (/edit|write|patch|replace/i.test(tool) && fields.command !== 'view') return { kind: 'write', content: '' };
  if (NOT_A_READ.test(tool.replace(/([a-z])([A-Z])/g, '$1_$2'))) return undefined;
  const start = [fieldOf(fields, START_KEY)].flat()[0];
  if (start !== undefined) return { kind: 'read', firstLine: Number(start) };
  return { kind: 'read', firstLine: fieldOf(fields, LIMIT_KEY) === undefined ? undefined : Number.NaN };
}

const within = (directory: string | undefined, path: string): string =>
  !directory || /^([/~]|[a-z]:)/i.test(path) ? path : `${directory.replace(/\/$/, '')}/${path.replace(/^\.\//, '')}`;

function commandOf(fields: Json): string | undefined {
  const command = fieldOf(fields, COMMAND_KEY);
  if (!Array.isArray(command)) return typeof command === 'string' ? command : undefined;
  return /^-l?c$/.test(command[1]) && command.length === 3 ? String(command[2]) : command.join(' ');
}

function actionsOf(tool: string, input: unknown): Action[] {
  const fields = isObject(input) ? input : {};
  const file = (subject: string, access: Access): Action => ({ kind: 'file', tool, subject, input, access });
  const command = commandOf(fields);
  const path = textField(fields, PATH_KEY);
  const isAboutFile = path && !path.includes('\n') && !fieldOf(fields, SEARCH_KEY) && !command?.includes(' ');
  const access = isAboutFile ? accessOf(tool, fields) : undefined;
  if (path && access) return [file(path, access)];

  const script = typeof input === 'string' ? input : textField(fields, /^(code|script|input)$/);
  const inner = scriptCalls(script ?? '');
  if (inner.length) return inner.flatMap((call) => actionsOf(call.tool, call.input));

  const named = textField(fields, DIRECTORY_KEY);
  const patch = stringsIn(input).find((text) => /^\*\*\* Begin Patch|^@@ -\d/m.test(text));
  const patched = patch ? patchedFiles(patch) : [];
  if (patched.length) return patched.map(([subject, change]) => file(within(named, subject), change));
  if (command === undefined) return [{ kind: 'call', tool, subject: tool, input }];

  const { directory: entered, rest } = splitDirectory(command.trim());
  const directory = entered ? within(named, entered) : named;
  const printed = printedFile(rest);
  if (printed) return [file(within(directory, printed.path), { kind: 'read', firstLine: printed.firstLine })];
  const written = writtenFile(rest);
  if (!written) return [{ kind: 'command', tool, subject: command.trim(), input, directory: named }];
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
