// The index behind the pass that fills a host's stubs.
import { type Block, type Cause, edited, isEditableResult, referenceTo, WHOLE } from '../history/block.ts';
import type { Change } from '../history/changes.ts';
import type { Context } from '../history/context.ts';
import { citation, seal } from '../text/markers.ts';
import type { Repeats } from './repeats.ts';
import { MAX_STUB, MIN_REPEAT } from './tuning.ts';

const UNCHANGED = /unchanged|not (been )?(changed|modified)|already (been )?read/i;
const POINTS_BACK = /\b(last|earlier|previous|above)\b/i;
const SAYS = 'The earlier output of this same call had left, so it is given again above';
const FILLED: Cause = {
  pass: 'exact-repeats',
  reason: "given the text that the host's stub refers to",
  lossless: true,
};

export class HostStubs {
  /** For each call, its latest long output. */
  readonly #outputs = new Map<string, string>();
  readonly #referents = new WeakMap<Block, string>();

  has(block: Block): boolean {
    return this.#referents.has(block) && !block.restored;
  }

  add(block: Block): void {
    const { call, part, own } = block;
    const text = own.text.value;
    if (!call || part.failed || own.level !== WHOLE) return;
    if (text.length >= MIN_REPEAT) this.#outputs.set(call.part.text, text);
    else if (text.length <= MAX_STUB && isEditableResult(block) && UNCHANGED.test(text) && POINTS_BACK.test(text)) {
      const referent = this.#outputs.get(call.part.text);
      if (referent) this.#referents.set(block, referent);
    }
  }

  /** The change that gives a stub the text that it refers to, unless an earlier result still shows that. */
  fill(block: Block, repeats: Repeats, context: Context): Change[] {
    const referent = this.#referents.get(block);
    if (!referent || block.restored || repeats.shows(block.own.text.with(referent))) return [];
    // From here on it stands for the earlier text, and that is what its reference recalls.
    const source = edited(block.arrived, referent, FILLED);
    const says = `${SAYS}; ${citation(referenceTo({ ...block, restored: source }), context.canRecall)}`;
    const text = seal({ body: `${block.own.text.value}\n${referent}`, says }, block.part.id ?? '', context.kernels);
    return [{ kind: 'restore', block, form: edited(block.own, text, FILLED), source }];
  }
}
