// A result that equals an earlier one becomes a back-reference to it. Near-duplicates never do: the difference between
// two reads of a file is what the agent is looking for.
import { type Block, type Cause, edited, isEditableResult, isResult, WHOLE } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import type { Text } from '../history/text.ts';
import { blocksOf, type Window } from '../history/window.ts';
import { clipLine } from '../text/clip.ts';
import { seal } from '../text/markers.ts';
import { letters } from '../text/references.ts';

export const MIN_REPEAT = 600;

const REPEAT: Cause = { pass: 'exact-repeats', reason: 'equal to an earlier result', lossless: true };
const RESTORED: Cause = { pass: 'exact-repeats', reason: 'given back the text that it referred to', lossless: true };
const SAYS = /^This call ran\. Its output equals that of the tool result (\d+) back.* \(([a-z]+)\)$/;

/** The answer to an approval is paired like a result, but the model never sees it as one. */
const isApproval = ({ call }: Block): boolean => call !== undefined && !call.part.tool;

/** The results of a window, in order, and which of them a later one may refer to. */
export class Repeats {
  #results: Block[] = [];
  /** The text of every result of the input, which no cut changes. */
  readonly #input: string[] = [];
  /** For each digest, the place of the result that shows that text. */
  readonly #places = new Map<bigint, number>();
  readonly #referents = new Set<Block>();

  /** Whether a back-reference needs this block's text. */
  isReferent(block: Block): boolean {
    return this.#referents.has(block);
  }

  clear(): void {
    this.#results = [];
    this.#places.clear();
    this.#referents.clear();
  }

  #find(text: Text): number | undefined {
    const place = this.#places.get(text.digest);
    return place !== undefined && this.#results[place].shown.text.value === text.value ? place : undefined;
  }

  /** Takes the next result, and turns it into a back-reference if it may be edited and repeats an earlier one. */
  add(block: Block, mayEdit: boolean, context: Context): void {
    if (isApproval(block)) return;
    const { own, arrived } = block;
    if (
      own.text.value.length >= MIN_REPEAT &&
      block.shown === own &&
      own.level === WHOLE &&
      context.runs('exact-repeats')
    ) {
      const place = this.#find(own.text) ?? (own === arrived ? undefined : this.#find(arrived.text));
      if (place === undefined) this.#places.set(own.text.digest, this.#results.length);
      else if (mayEdit) this.#refer(block, place, context);
    }
    this.#results.push(block);
  }

  /** Ids recur and a model may never see them, so the marker also counts results back. Only a cut changes that count. */
  #refer(block: Block, place: number, { kernels }: Context): void {
    const referent = this.#results[place];
    const name = clipLine([referent.call?.part.tool, referent.part.id].filter(Boolean).join(' '), 120);
    const distance = this.#results.length - place;
    const check = letters(referent.own.text.digest, 3);
    const says = `This call ran. Its output equals that of the tool result ${distance} back, ${name} (${check})`;
    const view = edited(block.own, seal({ body: '', says }, block.part.id ?? '', kernels), REPEAT);
    if (view.tokens >= block.own.tokens) return;
    block.shown = view;
    this.#referents.add(referent);
  }

  /** Whether some result shows this text whole. */
  shows(text: Text): boolean {
    return this.#find(text) !== undefined;
  }

  /**
   * Takes a result as it arrives. If it is a back-reference from an earlier compaction, it is tied to its text, and
   * shows that text again if its marker no longer leads there.
   */
  adopt(block: Block, says: string | undefined): void {
    if (isApproval(block)) return;
    const [, distance, check] = (says && SAYS.exec(says)) || [];
    const text = distance && this.#input[this.#input.length - Number(distance)];
    const restored = text ? edited(block.arrived, text, RESTORED) : undefined;
    if (restored && letters(restored.text.digest, 3) === check) {
      block.own = block.restored = restored;
      const referent = this.#results[this.#results.length - Number(distance)];
      if (referent?.shown.text.value === text) this.#referents.add(referent);
      else block.shown = restored;
    }
    this.#input.push(block.own.text.value);
  }
}

/** After a cut: the first copy of each text that is left shows it, and the others refer to that one. */
export function referRepeats(window: Window, context: Context): void {
  window.repeats.clear();
  for (const block of blocksOf(window)) {
    block.shown = block.own;
    if (isResult(block)) window.repeats.add(block, isEditableResult(block) || block.restored !== undefined, context);
  }
}
