// Reads, writes and edits can be replayed, but what a command does to a file cannot. So wherever the ledger shows a
// file's text, it ends with every later command that is not known to be harmless.
import { PROMPT } from '../history/call-title.ts';
import type { Step } from '../history/step.ts';
import { flatten } from '../text/clip.ts';
import { HEADINGS } from '../text/note-wording.ts';
import { withoutSecrets } from '../text/secrets.ts';
import { Piece, type Selection } from './selection.ts';

/** A command is named by its opening. Its reference leads to the rest. */
const COMMAND_LENGTH = 48;

export class LaterCommands {
  /** The last run of each command, newest first. Each needs the one before it here, and the first the heading. */
  readonly #pieces: Piece[] = [];
  readonly #heading = new Piece(
    () => `${HEADINGS.since}these came after some of the text above was seen, and may have changed it.`,
  );
  readonly #firstFrom = new Map<Step, Piece | undefined>();

  constructor(steps: readonly Step[], citation: (step: Step) => string) {
    const seen = new Set<string>();
    for (const step of steps.toReversed()) {
      for (const effect of step.intent.effects.toReversed()) {
        const key = effect.slice(0, COMMAND_LENGTH);
        if (seen.has(key)) continue;
        seen.add(key);
        const prompt = effect === step.actions[0].tool ? '' : PROMPT;
        const write = (): string =>
          `${citation(step)} ${prompt}${flatten(withoutSecrets(effect.slice(0, 400)), COMMAND_LENGTH)}`;
        this.#pieces.push(new Piece(write, this.#pieces.at(-1) ?? this.#heading));
      }
      this.#firstFrom.set(step, this.#pieces.at(-1));
    }
  }

  /** The piece that brings with it all the commands from a step on. */
  from(step: Step): Piece | undefined {
    return this.#firstFrom.get(step);
  }

  write(selection: Selection): string[] {
    return selection.textsOf([this.#heading, ...this.#pieces.toReversed()]);
  }
}
