// What every format needs to show several replies as one, with the calls to one tool left out.
import type { Json } from '../format.ts';
import { fieldsOf, nameOf, objectsIn, without } from '../shape.ts';
import type { ReplyFormat } from './reply-format.ts';

/** The fields in which Gemini signs a turn: in its own API, through Chat Completions and through the AI SDK. */
const SIGNATURES = ['thoughtSignature', 'extra_content', 'providerMetadata'];

/**
 * Hides calls from a list of blocks or from a stream of them. Gemini signs only the first call of a turn and demands
 * that signature back, so one on a hidden call moves to the next call that is shown.
 */
export class CallFilter {
  hasHidden = false;
  hasShown = false;
  #signature: Json = {};

  hide(entry: Json): [] {
    this.hasHidden = true;
    if (this.hasShown) return [];
    for (const key of SIGNATURES) {
      const isSigned = key === 'providerMetadata' ? holdsSignature(entry[key]) : entry[key];
      if (isSigned) this.#signature[key] ??= entry[key];
    }
    return [];
  }

  show(entry: Json): Json {
    const moved = this.hasShown ? {} : without(this.#signature, ...SIGNATURES.filter((key) => entry[key]));
    this.hasShown = true;
    return Object.keys(moved).length ? { ...entry, ...moved } : entry;
  }

  /** The entries without the calls to `tool`. */
  filter(entries: readonly Json[], callIn: ReplyFormat['callIn'], tool: string): Json[] {
    return entries.flatMap<Json>((entry) => {
      const call = callIn(entry);
      return !call ? entry : call.name === tool ? this.hide(entry) : this.show(entry);
    });
  }

  /** A reply that stopped for calls which are all hidden has, for the caller, simply ended. */
  get hidesAll(): boolean {
    return this.hasHidden && !this.hasShown;
  }
}

const holdsSignature = (metadata: unknown): boolean =>
  Object.values(fieldsOf(metadata)).some((fields) => fieldsOf(fields).thoughtSignature);

/** Where a caller joins all text into one string, keeps the text of one reply from running into that of the next. */
export class Paragraphs {
  #hasText = false;
  #isDue = false;

  nextReply(): void {
    this.#isDue = this.#hasText;
  }

  /** The holder of a piece of text, with a blank line before the text if it is the first of a later reply. */
  part(holder: Json, key: string): Json {
    const text = holder[key];
    if (typeof text !== 'string' || !text) return holder;
    const isDue = this.#isDue;
    this.#hasText = true;
    this.#isDue = false;
    return isDue ? { ...holder, [key]: `\n\n${text}` } : holder;
  }
}

/** Two texts with a blank line between them, if both say something. */
export const joinTexts = (earlier: unknown, later: unknown): string =>
  [nameOf(earlier), nameOf(later)].filter((text) => text.trim()).join('\n\n');

/**
 * The blocks of two whole replies as those of one. Many callers read only the first block of text, so what the earlier
 * reply said opens that block. If it did more than think and speak, as with a search, all its blocks come first.
 */
export function joinBlocks(
  earlier: readonly Json[],
  later: readonly Json[],
  isThinking: (block: Json) => unknown,
): Json[] {
  const isPlain = (block?: Json): boolean => typeof block?.text === 'string' && !objectsIn(block.citations).length;
  const said = earlier.filter((block) => !isThinking(block));
  if (!said.every(isPlain)) return [...earlier, ...later];
  const text = said.map((block) => block.text).join('');
  if (!text.trim()) return [...later];
  const found = later.findIndex((block) => !isThinking(block));
  const at = found < 0 ? later.length : found;
  if (isPlain(later[at])) return later.with(at, { ...later[at], text: joinTexts(text, later[at].text) });
  return later.toSpliced(at, 0, { ...('type' in said[0] && { type: 'text' }), text });
}

/** Numbers the blocks of several replies in one sequence, in which the hidden ones leave no gap. */
export class Renumbering {
  #next = 0;
  readonly #indices = new Map<unknown, number | undefined>();

  nextReply(): void {
    this.#indices.clear();
  }

  hide(index: unknown): void {
    this.#indices.set(index, undefined);
  }

  /** The index that the caller sees, or nothing for a hidden block. */
  of(index: unknown): number | undefined {
    if (!this.#indices.has(index)) this.#indices.set(index, this.#next++);
    return this.#indices.get(index);
  }
}
