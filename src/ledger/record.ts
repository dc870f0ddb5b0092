// The record is all that has happened, sorted into what was asked and said, the steps taken, and the files that they
// touched. Each cut writes its ledger from the record afresh, so repeated cuts do not wear an entry down.

import { pathsOfHits } from '../excerpts/shape.ts';
import { type Block, isOutput } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { type Access, type Action, describeCall, isAbsolute, stringsIn } from '../history/describe-call.ts';
import { isSameFile } from '../history/pins.ts';
import { roleOf, type ToolRole } from '../history/tool-roles.ts';
import type { Usage } from '../salience/usage.ts';
import { isSecretFile } from '../text/secrets.ts';
import { isRefusal, type Output, readOutput } from './output.ts';
import { TaskList } from './tasks.ts';

/** Something that the person or the model said. It has no block if it comes from a ledger that was fed back. */
export interface Speech {
  readonly kind: 'asked' | 'said';
  readonly message: number;
  readonly text: string;
  readonly block?: Block;
}

/** The caller may change its own objects later, so a call's arguments are read only as it is recorded. */
type RecordedAction = Omit<Action, 'input'>;

/** A call with its output. */
export interface Step {
  readonly kind: 'step';
  readonly message: number;
  readonly actions: readonly RecordedAction[];
  readonly call?: Block;
  output?: Block;
  role?: ToolRole;
  /** The directory that an earlier command last entered, where a shell that stays open would have run this one. */
  readonly entered?: string;
  /** It only keeps the task list, which the ledger gives by itself. */
  keepsTasks?: boolean;
  /** It is about a file or a store that holds credentials, so nothing of its output is noted. */
  isSecret?: boolean;
  /** For a step from a ledger that was fed back: its entry there. Of a file's heading it has only the verbs. */
  readonly carried?: { readonly heading: string; readonly outcome: string; readonly text: string };
}

/** A step's access to one file. Without an access, a command changed the file in some way that is not known. */
export interface Visit {
  readonly step: Step;
  readonly access: Access | undefined;
}

export interface FileRecord {
  path: string;
  readonly visits: Visit[];
  /** The message of its last change, and of its last change or whole read. */
  changedAt?: number;
  replacedAt?: number;
}

function addVisit(file: FileRecord, { step, access }: Visit): void {
  file.visits.push({ step, access });
  if (access?.kind !== 'read') file.changedAt = step.message;
  if (access?.kind !== 'read' || access.firstLine === undefined) file.replacedAt = step.message;
}

export const outputOf = ({ carried, output }: Step): Output =>
  carried ? { text: carried.text, status: '', isFlagged: false } : readOutput(output);

const wordsIn = (command: string): string[] => command.split('\n', 1)[0].split(/[\s'";|&<>]+/, 100);
const FETCHES_SECRET = /\b(get|read)[-_ ]?(secret|password|credential)|\bauth (print-\S*)?token/i;
const touchesSecrets = ({ subject, access }: RecordedAction): boolean =>
  wordsIn(subject).some(isSecretFile) || (!access && FETCHES_SECRET.test(subject.slice(0, 80)));
const REWRITES = /move|rename|replace|edit|save|(?<!in)format/i;

const baseName = (path: string): string => path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
/** So many files of one name are compared with a path. Beyond that, only an equal path is the same file. */
const MOST_NAMESAKES = 50;

export class WorkRecord {
  events: (Speech | Step)[] = [];
  readonly tasks = new TaskList();
  readonly files: FileRecord[] = [];
  readonly #byPath = new Map<string, FileRecord>();
  readonly #byName = new Map<string, FileRecord[]>();
  readonly #steps = new WeakMap<Block, Step>();
  /** About how many tokens noting everything would take. */
  tokens = 0;
  hasSteps = false;
  #entered: string | undefined;

  /** The step that a call or an output belongs to. */
  stepOf(block: Block): Step | undefined {
    return this.#steps.get(block.call ?? block);
  }

  /** The file that a path names. A relative path is the same file as an absolute one only if no other could be meant. */
  fileAt(path: string): FileRecord | undefined {
    const known = this.#byPath.get(path);
    if (known) return known;
    const same = this.#byName
      .get(baseName(path))
      ?.slice(-MOST_NAMESAKES)
      .filter(
        ({ path: other }) =>
          isSameFile(other, path) && (isAbsolute(other) !== isAbsolute(path) || isSameFile(`/${other}`, `/${path}`)),
      );
    return same?.length === 1 ? same[0] : undefined;
  }

  addStep(step: Step): void {
    this.events.push(step);
    this.hasSteps = true;
    step.isSecret = step.actions.some(touchesSecrets);
    for (const action of step.actions) {
      const { kind, subject, access } = action;
      if (kind === 'file') this.#visit(subject, { step, access });
      else if (!step.carried) {
        for (const file of this.#rewrittenBy(action, step)) if (file) addVisit(file, { step, access });
      }
    }
  }

  /** The known files that a command or a tool may have changed, in a way that its arguments do not show. */
  #rewrittenBy({ command, subject }: RecordedAction, { call }: Step): (FileRecord | undefined)[] {
    if (command?.revertsFiles) return this.files.filter(({ visits, changedAt }) => changedAt && visits.at(-1)?.access);
    const named = command?.rewrittenFiles ?? (REWRITES.test(subject) ? wordsIn(call?.part.text ?? '') : []);
    return named.map((word) => this.fileAt(word));
  }

  #visit(path: string, visit: Visit): void {
    let file = this.fileAt(path);
    if (!file) {
      file = { path, visits: [] };
      this.files.push(file);
      const namesakes = this.#byName.get(baseName(path)) ?? [];
      namesakes.push(file);
      this.#byName.set(baseName(path), namesakes);
    }
    this.#byPath.set(path, file);
    if (path.length > file.path.length) file.path = path;
    addVisit(file, visit);
  }

  #addCall(call: Block, usage: Usage): Action[] {
    const actions = describeCall(call.part);
    const { command, directory } = actions[0];
    const entered = command && !command.enters && !directory ? this.#entered : undefined;
    this.#entered = command?.enters ?? this.#entered;
    const step: Step = {
      kind: 'step',
      message: call.message,
      call,
      entered,
      actions: actions.map(({ kind, tool, subject, directory, access, command }) => ({
        kind,
        tool,
        subject,
        directory,
        access,
        command,
      })),
    };
    this.#steps.set(call, step);
    this.addStep(step);
    if (call.part.kind === 'call')
      usage.enter(call, stringsIn([...new Set(actions.map(({ input }) => input))]).join('\n'));
    return actions;
  }

  #addOutput(output: Block, step: Step, actions: readonly Action[], context: Context): void {
    // Output that comes as text may have a heading in a part of its own.
    const isHeading = step.output?.message === output.message && step.output.tokensIn > output.tokensIn;
    if (isHeading) return;
    step.output = output;
    const [action] = actions;
    step.role = roleOf(action, output.arrived.text.value, context.describe(action.tool));
    const answer = actions.some(({ kind }) => kind === 'call') ? readOutput(output) : undefined;
    if (!answer || isRefusal(answer)) return;
    step.keepsTasks =
      actions.filter((each) => this.tasks.update(each, answer.text, step.call)).length === actions.length;
  }

  /** Takes the blocks that have arrived since the last cut, in order. */
  add(blocks: readonly Block[], usage: Usage, context: Context): void {
    const actionsOf = new Map<Block, Action[]>();
    for (const block of blocks) {
      const { part, message, voice, call } = block;
      if (voice === 'host' || part.kind === 'system' || part.kind === 'thinking') continue;
      if (voice !== 'person') this.tokens += block.arrived.text.tokens;
      if (part.kind === 'call') {
        if (part.tool) actionsOf.set(block, this.#addCall(block, usage));
        continue;
      }
      usage.enter(block);
      if (part.relayed) {
        const actions = [{ kind: 'call', tool: 'agent message', subject: 'agent message' } as const];
        const step: Step = { kind: 'step', message, actions, output: block, role: 'report' };
        this.#steps.set(block, step);
        this.addStep(step);
      } else if (isOutput(block) && call) {
        if (call.part.kind === 'assistant' && !this.#steps.has(call)) actionsOf.set(call, this.#addCall(call, usage));
        const step = this.#steps.get(call);
        if (step) this.#addOutput(block, step, actionsOf.get(call) ?? describeCall(call.part), context);
      } else if (part.kind === 'assistant' || part.kind === 'user') {
        this.events.push({ kind: block.fromModel ? 'said' : 'asked', message, text: block.arrived.text.value, block });
      }
    }
  }

  /** A test of whether a passage of a search, or of a command that prints files, is from a file that has changed since. */
  testForOutdated({ actions, message, role }: Step): (passage: string) => boolean {
    if (role) return () => false;
    const hasChanged = (path: string): boolean => (this.fileAt(path)?.changedAt ?? 0) > message;
    const namesChangedFile = actions.some(
      ({ kind, subject, command }) =>
        (kind === 'file' || command?.effect === 'look') && wordsIn(subject).some(hasChanged),
    );
    return (passage) => {
      const paths = pathsOfHits(passage);
      return paths.length ? paths.some(hasChanged) : namesChangedFile;
    };
  }

  /** Whether a step shows a file's text that a later step has replaced. */
  isOutdated(step: Step): boolean {
    return step.actions.some(
      ({ kind, subject }) => kind === 'file' && (this.fileAt(subject)?.replacedAt ?? 0) > step.message,
    );
  }
}
