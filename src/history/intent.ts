// What a call was to do, as far as its arguments show it.
import { isSecretFile } from '../text/secrets.ts';
import { type Action, stringsIn, wordsOf } from './describe-call.ts';
import { readScript } from './shell.ts';

export interface Intent {
  /** The words of its commands, or the short texts among its arguments. Any of them may name a file. */
  readonly words: readonly string[];
  /** What its like have in common: the tool, a command's first two words, or the file that it is about. */
  readonly program: string;
  /** The commands and tools in it that may have changed a file without naming the change. */
  readonly effects: readonly string[];
  /** It is about a file or a store that holds credentials, so nothing of its output may be quoted. */
  readonly isSecret: boolean;
}

/** Tools whose names say that they only look. Any other may have changed a file. */
const LOOKS =
  /^(?!.*\b(and|replace|edit|write)\b)(\w+ )?(get|list|search|read|find|fetch|view|show|grep|glob|ls|describe|recall|think|todo\w*)\b/;
const FETCHES_SECRET =
  /\b(get|read)[-_ ]?(secret|password|credential)|\bauth (print-\S*)?token|^vault|\b(echo "?\$\{?|printenv )\w*(pass|pwd?\b(?<!\bpwd)|secret|token|key)/i;
/** Such a file may be named inside a longer word too, as in `ssh box "cat .env"` or `git show HEAD:.env`. */
const NAMES_ENV_FILE = /[\s:("'/]\.env(?![\w.]*(example|sample|template))\b/;
/** No path is longer. */
const LONGEST_PATH = 400;

export function intentOf(actions: readonly Action[]): Intent {
  const effects: string[] = [];
  const words: string[] = [];
  let program = '';
  let isSecret = false;
  for (const { kind, subject, input, access } of actions) {
    const script = kind === 'command' ? readScript(subject) : undefined;
    // An MCP tool's name begins with its server's.
    const name = subject.slice(subject.lastIndexOf('__') + 1);
    if (script) effects.push(...script.effects.slice(0, 20));
    else if (access?.kind === 'delete') effects.push(`rm ${subject}`);
    else if (kind === 'call' && !LOOKS.test(wordsOf(name).trim())) effects.push(subject);
    program ||= script?.program ?? subject;
    for (const word of script?.words ?? (access ? [subject] : stringsIn(input)))
      if (word.length <= LONGEST_PATH) words.push(word);
    isSecret ||= !access && FETCHES_SECRET.test(subject.slice(0, 80));
  }
  // A call that acts on something named a password, such as a field of a form, has it among its arguments.
  isSecret ||=
    actions[0].kind === 'call' && effects.length > 0 && words.some((word) => /^.{0,20}password.{0,20}$/i.test(word));
  isSecret ||= words.some((word) => isSecretFile(word) || NAMES_ENV_FILE.test(word));
  return { words, program, effects, isSecret };
}
