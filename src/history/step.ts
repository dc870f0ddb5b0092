// A step is one call with its output. What it did, to which files and how it ended is read here, and only once.
// Each fact is read when it is first asked for, since a cut looks closely at few of the steps.
import { personsMessageIn } from '../excerpts/persons-message.ts';
import { placeName } from '../text/references.ts';
import { type Block, ownTextOf } from './block.ts';
import { callTitle } from './call-title.ts';
import { type Action, describeCall, parsed } from './describe-call.ts';
import { type Ending, endingOf } from './ending.ts';
import { type Intent, intentOf } from './intent.ts';
import { roleOf, type ToolRole } from './tool-roles.ts';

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
  /** What the person typed meanwhile, if the host has put that at the output's end. */
  readonly personsMessage?: string;
}

const RELAYED: Action = { kind: 'call', tool: 'agent message', subject: 'agent message', input: undefined };

/** A step outlives its request in the cache, and the caller may change its own objects by then. */
const withOwnInput = (action: Action): Action => ({
  ...action,
  input: action.kind === 'call' ? parsed(JSON.stringify(action.input)) : undefined,
});

/** A call that had much more to tell than to hear, such as a message or a definition, was made for its effect. */
export const isTelling = (step: Step): boolean =>
  step.intent.effects.length > 0 &&
  (step.call?.part.text ?? step.title).length > 2 * (step.output?.part ?? step.ending).text.length + 100;

/** A step that has no blocks in the history, and is known only by what is told of it. */
export function toldStep(
  told: Pick<Step, 'message' | 'asked' | 'said' | 'reference' | 'title'>,
  action: Action,
  text: string,
  outcome: string,
): Step {
  const ending = { text, verdict: 'done', outcome } as const;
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
  #actions: readonly Action[] | undefined;
  #intent: Intent | undefined;
  #ending: Ending | undefined;
  #personsMessage: string | undefined;
  #role: ToolRole | undefined | null = null;

  constructor(block: Block, asked: string, said: string, description: string | undefined) {
    this.message = block.message;
    this.call = block.fromModel ? block : undefined;
    this.output = block.fromModel ? undefined : block;
    this.asked = asked;
    this.said = said;
    this.#description = description;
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
    this.#ending ??= endingOf(this.output, this.actions, this.intent, this.personsMessage);
    return this.#ending;
  }

  get role(): ToolRole | undefined {
    if (!this.call) return 'report';
    if (this.#role === null)
      this.#role = this.output && roleOf(this.actions[0], ownTextOf(this.output), this.#description);
    return this.#role;
  }

  get personsMessage(): string {
    this.#personsMessage ??= (this.output && personsMessageIn(ownTextOf(this.output))) ?? '';
    return this.#personsMessage;
  }

  get reference(): string {
    const block = (this.call ?? this.output) as Block;
    return placeName({ message: block.message, part: block.index });
  }

  get title(): string {
    const [{ kind, tool }] = this.actions;
    if (kind === 'call' && this.intent.isSecret && this.intent.effects.length) return `${tool} …`;
    return callTitle(this.actions, this.call?.part, this.call !== undefined && isTelling(this));
  }
}
