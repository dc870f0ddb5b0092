// What a shell command does, as far as its words show it.

/** A command either only looks at things, or runs a program, or changes something that running it again would not undo. */
export type Effect = 'look' | 'run' | 'change';

export interface Command {
  readonly effect: Effect;
  /** The first two words of its first program that does more than look, such as `npm test`. */
  readonly program: string;
  /** The directory that it enters, if it has a `cd`. */
  readonly enters: string | undefined;
  /** Whether it undoes the changes to all files. */
  readonly revertsFiles: boolean;
  /** Its words that may name files that it rewrites or removes. A file that it only copies is not one. */
  readonly rewrittenFiles: readonly string[];
}

const LOOKS =
  /^(cd|ls|ll|tree|cat|bat|nl|head|tail|less|sed|awk|grep|rg|ag|find|fd|wc|pwd|echo|printf|which|type|file|stat|du|df|diff|sort|uniq|cut|tr|jq|xargs|ps|env|date|sleep|true|test|git (-C \S+ )?(status|diff|log|show|blame|grep|ls-\w+|rev-\w+|remote -v|branch( -\w+| --\S+)*$)|gh \w+ (view|list|diff|checks))( |$)/;
const CHANGES =
  /^(sudo )?(rm|mv|ln|kill|pkill|chmod|chown|scp|rsync|(send)?mail|nohup|sbatch|git (-C \S+ |--\S+ )*(commit|push|pull|merge|rebase|reset|revert|restore|checkout|switch|branch|tag|stash|worktree|clone|cherry-pick|rm|mv)|gh \w+ (create|merge|close|comment|edit|review))( |$)|^(\S+ ){1,3}(install|uninstall|deploy|publish|apply|destroy|delete|migrate|restart)( |$)|^curl .*(-X ?(POST|PUT|PATCH|DELETE)|--data| -d )/;
const EDITS_IN_PLACE = /^(sed|perl) (-\w+ )*-\w*i/;
const PRINTS_FILE =
  /^(?:cat(?: -n)?|nl(?: -\w+)*|head(?: -n)? -?\d+|sed -n ['"]?(\d+),[\d$]+p['"]?) +(?:'([^']+)'|"([^"]+)"|([^\s|;&<>*]+))(?: *\| *(?:sed -n ['"]?(\d+),[\d$]+p['"]?|head(?: -n)?(?: -?\d+)?))?$/;
const WRITES_FILE =
  /^cat +(?:(>>?) *(\S+) +<<-? *['"]?(\w+)['"]?|<<-? *['"]?(\w+)['"]? *(>>?) *(\S+))\n([\s\S]*)\n(\w+)$/;
const REWRITES_FILES = /^(rm|mv|tee|git (checkout|restore|rm|mv)) /;
const REVERTS_FILES = /^git (reset --hard|(checkout|restore)( --)? \.$)/;
const CHANGES_DIRECTORY = /^cd +("[^"]+"|'[^']+'|\S+) *&& */;
/** Patterns see only this much of a command. */
const WIDTH = 600;

/** A command's simple commands up to any here-document, without the variables that are set for them. */
function programsOf(command: string): string[] {
  const line = command.slice(0, WIDTH).replace(/(<<.*)\n[\s\S]*/, '$1');
  return line
    .replace(/"[^"]*"|'[^']*'/g, (quoted) => quoted.replace(/[|;&>\n]/g, ' '))
    .split(/&&|\|\||[|;\n]/)
    .map((program) => program.trim().replace(/^(env +)?(\w+=\S* +)+/, ''))
    .filter(Boolean);
}

const redirects = (program: string): boolean => /[^\d&]>>? *(?!\/dev\/|&)\S/.test(program);

function effectOf(programs: readonly string[]): Effect {
  const others = programs.filter((program) => !LOOKS.test(program) || EDITS_IN_PLACE.test(program));
  if (others.some((program) => CHANGES.test(program))) return 'change';
  return others.length || programs.some(redirects) ? 'run' : 'look';
}

function rewrittenBy(program: string): string[] {
  const rewritesAll = EDITS_IN_PLACE.test(program) || REWRITES_FILES.test(program);
  if (!rewritesAll && !program.startsWith('cp ')) return /> *['"]?([^\s'">&]+)/.exec(program)?.slice(1) ?? [];
  const words = program.split(/[\s'"<>]+/).filter(Boolean);
  return rewritesAll ? words : words.slice(-1);
}

export function readCommand(command: string): Command {
  const programs = programsOf(command);
  return {
    effect: effectOf(programs),
    program: (programs.find((program) => !LOOKS.test(program)) ?? programs[0] ?? '').split(/\s+/, 2).join(' '),
    enters: programs.findLast((program) => program.startsWith('cd '))?.slice(3),
    revertsFiles: programs.some((program) => REVERTS_FILES.test(program)),
    rewrittenFiles: programs.flatMap(rewrittenBy),
  };
}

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
