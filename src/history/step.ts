// A step is one call with its output. What it did, to which files and how it ended is read here, and only once.
// Each fact is read when it is first asked for, since a cut looks closely at few of the steps.
import { personsMessageIn } from '../excerpts/persons-message.ts';
import { placeName } from '../text/references.ts';
import { isSecretFile } from '../text/secrets.ts';
import { type Block, ownTextOf, referenceTo } from './block.ts';
import { callTitle } from './call-title.ts';
import { type Action, describeCall, parsed, stringsIn, wordsOf } from './describe-call.ts';
import {
  isRefusal,
  OUTCOME_LENGTH,
  type Output,
  programOutcome,
  quotedOpening,
  readOutput,
  sizeOf,
  type Verdict,
  verdictOnChange,
} from './output.ts';
import { readScript } from './shell.ts';
import { roleOf, type ToolRole } from './tool-roles.ts';

/** What a call was to do. */
export interface Intent {
  /** The words of its commands, or the short texts among its arguments. Any of them may name a file. */
  readonly words: readonly string[];
  /** What its like have in common: the tool, a command's first two words, or the file that it changes. */
  readonly program: string;
  /** The commands and tools in it that may have changed a file without naming the change. */
  readonly effects: readonly string[];
  /** It is about a file or a store that holds credentials, so nothing of its output may be quoted. */
  readonly isSecret: boolean;
}

/** What came of a call. */
export interface Ending extends Output {
  readonly verdict: Verdict;
  /** How it ended, on one line. */
  readonly outcome: string;
  /** What the person typed meanwhile, if the host has put that at the output's end. */
  readonly personsMessage?: string;
}

export interface Step {
  /** The message of its call. */
  readonly message: number;
  /** The blocks of its call and of its output, if the history has them. */
  readonly call?: Block;
  readonly output?: Block;
  /** What the person had last asked, and what the model said just before the call. */
  readonly asked: string;
  readonly said: string;
  readonly reference: string;
  /** What was called, on one line. A step without a title is not listed. */
  readonly title: string;
  readonly actions: readonly Action[];
  readonly intent: Intent;
  readonly ending: Ending;
  readonly role?: ToolRole;
}

/** Tools whose names say that they only look. Any other may have changed a file. */
const LOOKS = /^(\w+ )?(get|list|search|read|find|fetch|view|show|grep|glob|ls|describe|recall|think|todo\w*)\b/;
const FETCHES_SECRET = /\b(get|read)[-_ ]?(secret|password|credential)|\bauth (print-\S*)?token/i;
/** No path is longer. */
const LONGEST_PATH = 400;
const UNCHANGED = /^[^\n]{0,200}(unchanged|already (been )?read|not (been )?(changed|modified))[^\n]{0,200}$/i;
const RELAYED: Action = { kind: 'call', tool: 'agent message', subject: 'agent message', input: undefined };

/** A step outlives its request in the cache, and the caller may change its own objects by then. */
const withOwnInput = (action: Action): Action => ({
  ...action,
  input: action.kind === 'call' ? parsed(JSON.stringify(action.input)) : undefined,
});

function intentOf(actions: readonly Action[]): Intent {
  const effects: string[] = [];
  const words: string[] = [];
  let program = '';
  let isSecret = false;
  for (const { kind, subject, input, access } of actions) {
    const script = kind === 'command' ? readScript(subject) : undefined;
    const name = subject.slice(subject.lastIndexOf('__') + 1);
    if (script) effects.push(...script.effects.slice(0, 20));
    else if (access?.kind === 'delete') effects.push(`rm ${subject}`);
    else if (kind === 'call' && !LOOKS.test(wordsOf(name).trim())) effects.push(subject);
    program ||= script?.program ?? (access?.kind === 'read' ? 'read' : subject);
    for (const word of script?.words ?? (access ? [subject] : stringsIn(input)))
      if (word.length <= LONGEST_PATH) words.push(word);
    isSecret ||= !access && FETCHES_SECRET.test(subject.slice(0, 80));
  }
  return { words, program, effects, isSecret: isSecret || words.some(isSecretFile) };
}

function verdictOn(actions: readonly Action[], output: Output): Verdict {
  if (actions.some(({ access }) => access && access.kind !== 'read')) return verdictOnChange(output);
  if (isRefusal(output)) return 'refused';
  // A script that reads several things returns one text for all of them.
  return actions.length > 1 || !output.text || UNCHANGED.test(output.text) ? 'unknown' : 'done';
}

/** Only a program's output is searched for how it ended. A file or a page has no outcome but its size. */
function outcomeOf(output: Output, verdict: Verdict, actions: readonly Action[], hasEffects: boolean): string {
  const changesFiles = actions.every(({ access }) => access && access.kind !== 'read');
  if (changesFiles && verdict === 'done') return 'done';
  if (actions[0].access?.kind === 'read' && verdict === 'done') return sizeOf(output.text);
  const isShort = output.text.length <= OUTCOME_LENGTH;
  const isProgram = (hasEffects || output.status !== '') && actions.some(({ kind }) => kind === 'command');
  const isTold = changesFiles || verdict === 'refused' || isShort;
  const told =
    isProgram && !isShort ? programOutcome(output) : isTold ? quotedOpening(output.text) : sizeOf(output.text);
  return [output.status, told].filter(Boolean).join(': ');
}

function endingOf(block: Block | undefined, actions: readonly Action[], { effects, isSecret }: Intent): Ending {
  // A result that may not be rewritten may hold rounded numbers, so it is not quoted either.
  if (!block || block.part.fixed) return { text: '', status: '', verdict: 'unknown', outcome: '' };
  const whole = ownTextOf(block);
  const personsMessage = isSecret ? undefined : personsMessageIn(whole);
  const output = readOutput(whole.slice(0, whole.length - (personsMessage?.length ?? 0)), block.part.failed);
  const verdict = verdictOn(actions, output);
  const { status, text } = output;
  if (isSecret) return { text: '', status, verdict, outcome: status || sizeOf(text) };
  const outcome = outcomeOf(output, verdict, actions, effects.length > 0);
  return {
    text,
    status,
    verdict,
    outcome: outcome || (block.arrived.hasMedia ? '(media)' : '(no output)'),
    personsMessage,
  };
}

/** A step that has no blocks in the history, and is known only by what is told of it. */
export function toldStep(
  told: Pick<Step, 'message' | 'asked' | 'said' | 'reference' | 'title'>,
  action: Action,
  text: string,
  outcome: string,
): Step {
  const ending = { text, status: '', verdict: 'done', outcome } as const;
  return { ...told, actions: [action], intent: intentOf([action]), ending };
}

/** A step whose blocks are in the history. Another agent's message is a step without a call. */
export class RecordedStep implements Step {
  readonly message: number;
  readonly call: Block | undefined;
  output: Block | undefined;
  readonly asked: string;
  readonly said: string;
  /** What the request says of the tool. */
  readonly #description: string | undefined;
  /** Whether message numbers may differ from the caller's own, so that a reference needs its check. */
  readonly #needsCheck: boolean;
  #actions: readonly Action[] | undefined;
  #intent: Intent | undefined;
  #ending: Ending | undefined;
  #role: ToolRole | undefined | null = null;

  constructor(block: Block, asked: string, said: string, description: string | undefined, needsCheck: boolean) {
    this.message = block.message;
    this.call = block.fromModel ? block : undefined;
    this.output = block.fromModel ? undefined : block;
    this.asked = asked;
    this.said = said;
    this.#description = description;
    this.#needsCheck = needsCheck;
  }

  get actions(): readonly Action[] {
    this.#actions ??= this.call ? describeCall(this.call.part).map(withOwnInput) : [RELAYED];
    return this.#actions;
  }

  get intent(): Intent {
    this.#intent ??= intentOf(this.actions);
    return this.#intent;
  }

  get ending(): Ending {
    this.#ending ??= endingOf(this.output, this.actions, this.intent);
    return this.#ending;
  }

  get role(): ToolRole | undefined {
    if (!this.call) return 'report';
    if (this.#role === null)
      this.#role = this.output && roleOf(this.actions[0], ownTextOf(this.output), this.#description);
    return this.#role;
  }

  get reference(): string {
    const block = (this.call ?? this.output) as Block;
    return this.#needsCheck ? referenceTo(block) : placeName({ message: block.message, part: block.index });
  }

  get title(): string {
    return callTitle(this.actions, this.call?.part);
  }
}
