// What a shell command does, as far as its words show it.

/** One program with its arguments, without their quotes. */
interface SimpleCommand {
  readonly words: string[];
  /** It sends its output to a file, or a quoted word of it runs a command of its own. */
  hasSideEffect: boolean;
}

export interface Script {
  /** Every word, those after a redirection included. */
  readonly words: readonly string[];
  /** Its simple commands that are not known to be harmless. */
  readonly effects: readonly string[];
  /** The first two words of the first of those, or else of its first program, such as `npm test`. */
  readonly program: string;
}

/** A comment, an operator that ends a command, a redirection or a word. */
const TOKEN =
  /#.*|(\n|&&|\|\||&(?!>)|[|;()`])|([\d&]?>[>&|]?|<<[<-]?|<)|((?:[^\s|&;()<>`'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\[\s\S])*")+)/g;
const QUOTING = /\\(.)|'([^']*)'|"((?:[^"\\]|\\[\s\S])*)"/g;
/** Words that only lead up to the program: keywords, variables that are set for it, and programs that run it. */
const LEADS_UP = /^(\w+=.*|if|then|elif|else|while|until|do|done|fi|[!{}]|time|env|xargs|timeout|-.*|\d+s?)$/s;
/** Programs that change no file. Any other is taken to, so a program that is missing here costs only a line of notes. */
const HARMLESS =
  /^(for|cd|ls|tree|cat|nl|head|tail|sed|awk|grep|rg|find|wc|pwd|echo|printf|which|file|stat|du|diff|sort|uniq|cut|tr|jq|ps|date|sleep|true|test|\[\[?|git (-C \S+ |--no-pager )*(status|diff|log|show|blame|grep|ls-\w+|rev-\w+)|gh \w+ (view|list|diff|checks))( |$)/;
/** The options with which one of those programs changes files after all. */
const NOT_HARMLESS =
  /^(sed|awk) (.* )?(-\w*i|--in-place)|^find .* -(delete|exec)|^sort (.* )?-o|^awk .*(>|system)|^uniq (-\S+ )*[^-\s]|^sed .*\bw |^git .* --output/s;
/** Of a longer script only the start is read, and the rest is taken to have effects. */
const LONGEST_SCRIPT = 20_000;

function simpleCommands(script: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [{ words: [], hasSideEffect: false }];
  let redirection = '';
  let documentEnd: string | undefined;
  TOKEN.lastIndex = 0;
  for (let token = TOKEN.exec(script); token; token = TOKEN.exec(script)) {
    const [, operator, redirects, quoted] = token;
    const command = commands[commands.length - 1];
    if (operator) commands.push({ words: [], hasSideEffect: false });
    if (operator === '\n' && documentEnd) {
      // A here-document is data, and runs up to the line that holds its closing word.
      const end = `${script}\n`.indexOf(`\n${documentEnd}\n`, token.index);
      TOKEN.lastIndex = end < 0 ? script.length : end + documentEnd.length + 1;
      documentEnd = undefined;
    }
    if (quoted) {
      const word = quoted.replace(QUOTING, '$1$2$3');
      const writes = redirection.includes('>') && !/^(\/dev\/\w+|\d)$/.test(word);
      if (/^<<-?$/.test(redirection)) documentEnd = word;
      else if (writes || !redirection.includes('>')) command.words.push(...(writes ? [redirection, word] : [word]));
      command.hasSideEffect ||= writes || (quoted.includes('"') && /\$\(|`/.test(quoted));
    }
    redirection = redirects ?? '';
  }
  return commands;
}

export function readScript(script: string): Script {
  const words: string[] = [];
  const effects: string[] = [];
  let first = '';
  for (const command of simpleCommands(script.slice(0, LONGEST_SCRIPT))) {
    for (const word of command.words) words.push(word);
    const start = command.words.findIndex((word) => !LEADS_UP.test(word));
    if (start < 0) continue;
    const line = command.words.slice(start).join(' ');
    if (command.hasSideEffect || !HARMLESS.test(line) || NOT_HARMLESS.test(line)) effects.push(line);
    if (!line.startsWith('cd ')) first ||= line;
  }
  if (script.length > LONGEST_SCRIPT && !effects.length) effects.push(script);
  return { words, effects, program: (effects[0] ?? first).split(/\s+/, 2).join(' ') };
}

const CHANGES_DIRECTORY = /^cd +("[^"]+"|'[^']+'|[^\s;&]+) *(?:&&|[;\n])\s*/;
const PRINTS_FILE =
  /^(?:cat(?: -n)?|nl(?: -\w+)*|head(?: -n)? -?\d+|sed -n ['"]?(\d+),[\d$]+p['"]?) +(?:'([^']+)'|"([^"]+)"|([^\s|;&<>*]+))(?: *\| *(?:sed -n ['"]?(\d+),[\d$]+p['"]?|head(?: -n)?(?: -?\d+)?))?$/;
const WRITES_FILE =
  /^cat +(?:(>>?) *(\S+) +<<-? *['"]?(\w+)['"]?|<<-? *['"]?(\w+)['"]? *(>>?) *(\S+))\n([\s\S]*)\n(\w+)$/;
/** No command that only enters a directory or prints a file is longer. */
const WIDTH = 600;

/** A leading `cd`, and the command after it. */
export function splitDirectory(command: string): { directory?: string; rest: string } {
  const found = CHANGES_DIRECTORY.exec(command.slice(0, WIDTH));
  return found
    ? { directory: found[1].replace(/^['"]|['"]$/g, ''), rest: command.slice(found[0].length) }
    : { rest: command };
}

/** The file that a command prints and does nothing else with. A part of a file comes with its first line's number. */
export function printedFile(command: string): { path: string; firstLine?: number } | undefined {
  const found = command.length < WIDTH ? PRINTS_FILE.exec(command) : null;
  if (!found) return undefined;
  const from = found[1] ?? found[5] ?? (/\bhead\b/.test(command) ? 1 : undefined);
  return { path: found[2] ?? found[3] ?? found[4], firstLine: from === undefined ? undefined : Number(from) };
}

/** The file that a command fills from a here-document, and does nothing else with. */
export function writtenFile(command: string): { path: string; content: string; appends: boolean } | undefined {
  const found = WRITES_FILE.exec(command.trim());
  const end = found?.[3] ?? found?.[4];
  if (!found || found[8] !== end || found[7].includes(`\n${end}\n`)) return undefined;
  return { path: found[2] ?? found[6], content: found[7], appends: (found[1] ?? found[5]) === '>>' };
}
