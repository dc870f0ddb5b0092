// The index behind the pass `exact-repeats`.
import { type Block, type Cause, edited, type Form, WHOLE } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import type { Text } from '../history/text.ts';
import { clipLine } from '../text/clip.ts';
import { seal } from '../text/markers.ts';
import { letters } from '../text/references.ts';
import { MIN_REPEAT } from './tuning.ts';

const REPEAT: Cause = { pass: 'exact-repeats', reason: 'equal to an earlier result', lossless: true };
const RESTORED: Cause = { pass: 'exact-repeats', reason: 'given back the text that it referred to', lossless: true };
const SAYS = /^This call ran\. Its output equals that of the tool result (\d+) back.* \(([a-z]+)\)$/;

/** An index of the results in a window, in order, and of which ones a later result may refer to. */
export class Repeats {
  /** The notes have a place here too, if they are a result of their own. */
  #results: (Block | undefined)[] = [];
  /** The message before which they stand, until that has been passed. */
  #notesAt = Number.POSITIVE_INFINITY;
  /** The text of every result of the input, which no cut changes. */
  readonly #input: string[] = [];
  /** For each digest, the place of the result that shows that text. */
  readonly #places = new Map<bigint, number>();
  readonly #referents = new Set<Block>();
  readonly #references = new Set<Block>();

  /** Whether a back-reference needs this block's text. */
  isReferent(block: Block): boolean {
    return this.#referents.has(block);
  }

  /** Whether some result shows this text whole. */
  shows(text: Text): boolean {
    return this.#find(text) !== undefined;
  }

  clear(notesAt = Number.POSITIVE_INFINITY): void {
    this.#notesAt = notesAt;
    this.#results = [];
    this.#places.clear();
    this.#referents.clear();
    this.#references.clear();
  }

  #showsAt(place: number | undefined, text: Text): boolean {
    const block = this.#results[place ?? -1];
    return block !== undefined && !this.#references.has(block) && block.shown.text.value === text.value;
  }

  #find(text: Text): number | undefined {
    const place = this.#places.get(text.digest);
    return this.#showsAt(place, text) ? place : undefined;
  }

  /** Ids recur and a model may never see them, so the marker also counts results back. Only a cut changes that count. */
  #referenceTo(place: number, block: Block, { kernels }: Context): Form {
    const referent = this.#results[place] as Block;
    const name = clipLine([referent.call?.part.tool, referent.part.id].filter(Boolean).join(' '), 120);
    const distance = this.#results.length - place;
    const check = letters(referent.own.text.digest, 3);
    const says = `This call ran. Its output equals that of the tool result ${distance} back, ${name} (${check})`;
    return edited(block.own, seal({ body: '', says }, block.part.id ?? '', kernels), REPEAT);
  }

  #choose(block: Block, mayEdit: boolean, keepsMarker: boolean, context: Context): [number, Form] | undefined {
    const { own, arrived, restored, marker = '' } = block;
    const distance = keepsMarker && own === restored ? SAYS.exec(marker)?.[1] : undefined;
    const marked = distance === undefined ? undefined : this.#results.length - Number(distance);
    if (marked !== undefined && this.#showsAt(marked, own.text)) return [marked, arrived];
    if (own.text.value.length < MIN_REPEAT || own.level !== WHOLE || !context.runs('exact-repeats')) return undefined;
    const place = this.#find(own.text) ?? (own === arrived ? undefined : this.#find(arrived.text));
    if (place === undefined) this.#places.set(own.text.digest, this.#results.length);
    if (place === undefined || !(mayEdit || restored)) return undefined;
    const form = this.#referenceTo(place, block, context);
    return form.tokens < own.tokens ? [place, form] : undefined;
  }

  /**
   * Takes the next result, and gives the back-reference that it can be sent as. With `keepsMarker`, one that came as a
   * back-reference stays as it came if that still leads to its text.
   */
  add(block: Block, mayEdit: boolean, keepsMarker: boolean, context: Context): Form | undefined {
    if (block.message >= this.#notesAt) {
      this.#results.push(undefined);
      this.#notesAt = Number.POSITIVE_INFINITY;
    }
    const [place, form] = this.#choose(block, mayEdit, keepsMarker, context) ?? [];
    if (place !== undefined) {
      this.#referents.add(this.#results[place] as Block);
      this.#references.add(block);
    }
    this.#results.push(block);
    return form;
  }

  /** Takes a result as it arrives. For a back-reference from an earlier compaction, it gives the text referred to. */
  resolve(block: Block): Form | undefined {
    const [, distance, check] = SAYS.exec(block.marker ?? '') ?? [];
    const text = distance && this.#input[this.#input.length - Number(distance)];
    const found = text ? edited(block.arrived, text, RESTORED) : undefined;
    const form = found && letters(found.text.digest, 3) === check ? found : undefined;
    this.#input.push((form ?? block.own).text.value);
    return form;
  }
}
