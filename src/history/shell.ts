// What a shell command does, as far as its words show it.

/** A command either only looks at things, or runs a program, or changes something that running it again would not undo. */
export type Effect = 'look' | 'run' | 'change';

const LOOKS =
  /^(cd|ls|ll|tree|cat|bat|nl|head|tail|less|sed|awk|grep|rg|ag|find|fd|wc|pwd|echo|printf|which|type|file|stat|du|df|diff|sort|uniq|cut|tr|jq|xargs|ps|env|date|sleep|true|test|git (-C \S+ )?(status|diff|log|show|blame|grep|ls-\w+|rev-\w+|remote -v|branch( -\w+| --\S+)*$)|gh \w+ (view|list|diff|checks))( |$)/;
const CHANGES =
  /^(sudo )?(rm|mv|ln|kill|pkill|chmod|chown|scp|rsync|(send)?mail|nohup|sbatch|git (-C \S+ |--\S+ )*(commit|push|pull|merge|rebase|reset|revert|restore|checkout|switch|branch|tag|stash|worktree|clone|cherry-pick|rm|mv)|gh \w+ (create|merge|close|comment|edit|review))( |$)|^(\S+ ){1,3}(install|uninstall|deploy|publish|apply|destroy|delete|migrate|restart)( |$)|^curl .*(-X ?(POST|PUT|PATCH|DELETE)|--data| -d )/;
const EDITS_IN_PLACE = /^(sed|perl) (-\w+ )*-\w*i/;
const PRINTS_FILE =
  /^(?:cat(?: -n)?|nl(?: -\w+)*|head(?: -n)? -?\d+|sed -n ['"]?(\d+),[\d$]+p['"]?) +(?:'([^']+)'|"([^"]+)"|([^\s|;&<>*]+))(?: *\| *(?:sed -n ['"]?(\d+),[\d$]+p['"]?|head(?: -n)?(?: -?\d+)?))?$/;
const WRITES_FILE =
  /^cat +(?:(>>?) *(\S+) +<<-? *['"]?(\w+)['"]?|<<-? *['"]?(\w+)['"]? *(>>?) *(\S+))\n([\s\S]*)\n(\w+)$/;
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

export function effectOf(command: string): Effect {
  const programs = programsOf(command);
  const looks = (program: string): boolean => LOOKS.test(program) && !EDITS_IN_PLACE.test(program);
  if (programs.some((program) => !looks(program) && CHANGES.test(program))) return 'change';
  return programs.every((program) => looks(program) && !redirects(program)) ? 'look' : 'run';
}

/** The words of a command that may name files that it rewrites or removes. A file that it only copies is not one. */
export const rewrittenFiles = (command: string): string[] =>
  programsOf(command).flatMap((program) => {
    const words = program.split(/[\s'"<>]+/).filter(Boolean);
    if (EDITS_IN_PLACE.test(program) || /^(rm|mv|tee|git (checkout|restore|rm|mv)) /.test(program)) return words;
    return program.startsWith('cp ') ? words.slice(-1) : (/> *['"]?([^\s'">&]+)/.exec(program)?.[1] ?? []);
  });

/** Whether a command undoes the changes to all files. */
export const revertsFiles = (command: string): boolean =>
  programsOf(command).some((program) => /^git (reset --hard|(checkout|restore)( --)? \.$)/.test(program));

/** The directory that a command enters, if it has a `cd`. */
export const enteredDirectory = (command: string): string | undefined =>
  programsOf(command)
    .findLast((program) => program.startsWith('cd '))
    ?.slice(3);

/** The first two words of the first program in a command that does more than look, such as `npm test`. */
export function programOf(command: string): string {
  const programs = programsOf(command);
  return (programs.find((program) => !LOOKS.test(program)) ?? programs[0] ?? '').split(/\s+/, 2).join(' ');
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
