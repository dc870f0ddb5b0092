// What is measured once for each block and kept from cut to cut: its names, and its likeness to later blocks.
import { type Block, unshortened } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { Text } from '../history/text.ts';
import { blocksOf, blocksWhere, type Window } from '../history/window.ts';
import { NameTable } from './name-table.ts';
import { compareBlocks } from './redundancy.ts';
import { type Item, type Moment, type Salience, saliences } from './salience.ts';

const LATEST_REQUESTS = 2;

/** The first request, the person's latest ones, and the last thing that the model said. */
function goalOf(window: Window, context: Context): Text[] {
  if (context.goal !== undefined) return [new Text(context.goal, context)];
  const isAsked = (block: Block): boolean => block.voice === 'person' && block.part.kind === 'user';
  const requests = blocksWhere(window.spans, isAsked);
  const task = requests.findLast((block) => block.message < (window.firstReply ?? 0));
  const intent = blocksOf(window).findLast((block) => block.part.kind === 'assistant');
  return [task, ...requests.slice(-LATEST_REQUESTS), intent].flatMap((block) => block?.arrived.text ?? []);
}

export class Usage {
  readonly names = new NameTable();
  /** The text by which a call is ranked: its arguments as the model wrote them, without JSON's escapes. */
  readonly #written = new WeakMap<Block, Text>();
  readonly #similarities = new WeakMap<Block, number>();

  /** Enters a block's names. A call comes with the text that the model wrote in its arguments. */
  enter(block: Block, written?: string): void {
    if (written !== undefined) this.#written.set(block, block.arrived.text.with(written));
    // A result that may not be rewritten may hold rounded numbers, so nothing of it is quoted.
    if (!block.part.fixed) this.names.enter(this.itemOf(block).text, block, block.fromModel);
  }

  itemOf(block: Block, duplicateThreshold = 1): Item {
    const similarity = this.#similarities.get(block) ?? 0;
    const { message, fromModel, voice, part } = block;
    return {
      text: this.#written.get(block) ?? unshortened(block).text,
      tokens: block.arrived.text.tokens,
      message,
      fromModel,
      redundancy: similarity >= duplicateThreshold ? similarity : 0,
      utility: voice === 'person' || part.kind === 'system' ? 1 : undefined,
    };
  }

  momentOf(window: Window, context: Context): Moment {
    const now = window.spans.at(-1)?.blocks.at(-1)?.message ?? 0;
    return {
      now,
      goal: goalOf(window, context),
      names: this.names,
      halfLife: context.halfLife,
      weights: context.weights,
      kernels: context.kernels,
    };
  }

  /** The salience of each block in the window. */
  rank(window: Window, moment: Moment, context: Context): Map<Block, Salience> {
    const blocks = blocksOf(window);
    compareBlocks(blocks, this.#similarities, context);
    const ranked = saliences(
      blocks.map((block) => this.itemOf(block, context.duplicateThreshold)),
      moment,
    );
    return new Map(blocks.map((block, at) => [block, ranked[at]]));
  }
}
