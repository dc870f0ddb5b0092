// What a call is about, read from the shape of its arguments. Tool names differ between agents, so they decide nothing.
import type { Part } from '../formats/format.ts';
import { isObject } from '../formats/shape.ts';

export interface Action {
  readonly kind: 'file' | 'command' | 'call';
  /** The path, the command, or the tool with its arguments. */
  readonly subject: string;
  /** The text that the model wrote in the arguments. */
  readonly text: string;
  /** Arguments that only accompany the call, such as its description or its directory. */
  readonly aside: string;
  /** The text that the call takes out of the file. */
  readonly replaced: string;
}

const PATH_KEY = /^(.*[_-]?path|file_?name|file|target_file)$/i;
const SEARCH_KEY = /^(pattern|query|regex|glob)$/i;
const COMMAND_KEY = /^(command|commands|cmd)$/i;
const REPLACED_KEY = /^old_?(str|text|content)/i;
const ASIDE_KEY = /^(description|explanation|reason|instructions?)$/i;
const PATCH_HEADER = /^(?:\*\*\* (?:Add|Update|Delete) File: |\+\+\+ (?:b\/)?)([^\t\r]+)/;
const MAX_DEPTH = 8;

function argumentsOf({ input }: Part): unknown {
  if (typeof input !== 'string' || !input.trimStart().startsWith('{')) return input;
  try {
    return JSON.parse(input);
  } catch {
    return input;
  }
}

type Strings = Record<'text' | 'aside' | 'replaced', string[]>;

function collectStrings(value: unknown, kind: keyof Strings, into: Strings, depth: number): void {
  if (typeof value === 'string') into[kind].push(value);
  else if (Number.isSafeInteger(value)) into.aside.push(String(value));
  else if (typeof value === 'object' && value !== null && depth < MAX_DEPTH) {
    for (const [key, inner] of Object.entries(value)) {
      collectStrings(
        inner,
        REPLACED_KEY.test(key) ? 'replaced' : !depth && ASIDE_KEY.test(key) ? 'aside' : kind,
        into,
        depth + 1,
      );
    }
  }
}

/** One action for each file of a patch, with its lines as they are in the file. */
function patchActions(patch: string): Action[] {
  const files: { subject: string; lines: [string[], string[]] }[] = [];
  for (const line of patch.split('\n')) {
    const subject = PATCH_HEADER.exec(line)?.[1];
    if (subject) files.push({ subject, lines: [[line], []] });
    else if (/^[ +-]/.test(line) && !line.startsWith('--- '))
      files.at(-1)?.lines[line[0] === '-' ? 1 : 0].push(line.slice(1));
  }
  return files.map(({ subject, lines }) => ({
    kind: 'file',
    subject,
    text: lines[0].join('\n'),
    aside: '',
    replaced: lines[1].join('\n'),
  }));
}

export function describeCall(part: Part): Action[] {
  const args = argumentsOf(part);
  const strings: Strings = { text: [], aside: [], replaced: [] };
  collectStrings(args, 'text', strings, 0);
  const text = strings.text.join('\n');
  const aside = strings.aside.join('\n');
  const replaced = strings.replaced.join('\n');
  const fields = isObject(args) ? args : {};
  const keys = Object.keys(fields);
  const field = (pattern: RegExp): unknown => fields[keys.find((key) => pattern.test(key) && fields[key]) ?? ''];

  const path = field(PATH_KEY);
  if (typeof path === 'string' && !path.includes('\n') && !field(SEARCH_KEY)) {
    return [{ kind: 'file', subject: path, text, aside, replaced }];
  }
  const patched = text.includes('*** Begin Patch') || text.includes('\n@@ -') ? patchActions(text) : [];
  if (patched.length) return patched;
  const command = field(COMMAND_KEY);
  if (typeof command === 'string' || Array.isArray(command)) {
    const subject = typeof command === 'string' ? command : command.join(' ');
    const others = [aside, ...strings.text.filter((value) => value !== command)].join('\n');
    return [{ kind: 'command', subject, text: subject, aside: others, replaced }];
  }
  // Parsing may have rounded a long number in an object, so then only the tool is named.
  const isRounded = typeof part.input !== 'string' && /[:,[]-?(\d{16}|\d(\.\d+)?e\+)/.test(part.text);
  return [{ kind: 'call', subject: isRounded ? `${part.tool} …` : part.text, text, aside, replaced }];
}
