import { NOTES_CALL_ID } from '../text/markers.ts';
import { type Block, isOutput } from './block.ts';
import type { Context } from './context.ts';
import { RecordedStep, type Step } from './step.ts';

/** The steps of a history, in order, gathered as its blocks arrive. */
export class Steps {
  readonly all: Step[] = [];
  /** What their calls and outputs cost. */
  tokens = 0;
  readonly #byBlock = new Map<Block, RecordedStep>();
  #asked = '';
  #said = '';

  /** The step that a call or an output belongs to. */
  of(block: Block): Step | undefined {
    return this.#byBlock.get(block.call ?? block);
  }

  /** Takes steps that have no blocks, and whose telling cost `tokens`. */
  addTold(steps: readonly Step[], tokens: number): void {
    for (const step of steps) this.all.push(step);
    if (steps.length) this.tokens += 2 * tokens;
  }

  #open(block: Block, context: Context): RecordedStep {
    const description = block.part.tool && context.describe(block.part.tool);
    const step = new RecordedStep(block, this.#asked, this.#said, description);
    this.#byBlock.set(block, step);
    this.all.push(step);
    this.#said = '';
    return step;
  }

  add(block: Block, context: Context): void {
    const { part, call, voice, arrived } = block;
    if (part.id === NOTES_CALL_ID) return;
    if (part.kind === 'call' || isOutput(block)) this.tokens += arrived.text.tokens;
    if (part.kind === 'call' ? part.tool : part.relayed) this.#open(block, context);
    else if (part.kind === 'assistant') this.#said = arrived.text.value;
    else if (call && isOutput(block)) {
      const isWritten = call.part.kind === 'assistant';
      // A call that is written in a reply is itself the end of what the model said.
      if (isWritten) this.#said = this.#said.split(/```|^<|^Action:/m, 1)[0];
      const step = this.#byBlock.get(call) ?? (isWritten ? this.#open(call, context) : undefined);
      // Output that comes as text may have a heading in a part of its own.
      const isHeading = step?.output?.message === block.message && step.output.tokensIn > block.tokensIn;
      if (step && !isHeading) step.output = block;
    } else if (voice) {
      this.#said = '';
      if (voice === 'person' && part.kind === 'user' && arrived.text.value) this.#asked = arrived.text.value;
    }
  }
}
