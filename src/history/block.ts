import type { Part } from '../formats/format.ts';
import type { Scan } from '../kernels/engines.ts';
import type { Edit } from '../report.ts';
import type { Topic } from '../salience/topics.ts';
import { letters, placeName } from '../text/references.ts';
import type { Text } from './text.ts';
import type { Unit } from './units.ts';

/** How much of a block is left. A block only ever moves down. */
export const WHOLE = 2;
export const EXCERPT = 1;
export const LINE = 0;
export type Level = typeof WHOLE | typeof EXCERPT | typeof LINE;

export type Cause = Pick<Edit, 'pass' | 'reason' | 'lossless' | 'reference'>;

/** A form of a block, and the edits that led to it. */
export interface View {
  readonly text: Text;
  readonly level: Level;
  readonly hasMedia: boolean;
  /** Its text and media. */
  readonly tokens: number;
  readonly steps: readonly (Cause & { readonly tokens: number })[];
}

/** One part of a message that is still in the request. */
export interface Block {
  readonly message: number;
  /** Its place among the message's parts. */
  readonly index: number;
  readonly fromModel: boolean;
  part: Part;
  /** As it came, less any ledger that it carried. */
  readonly arrived: View;
  /** What it costs in any form. */
  extra: number;
  /** What the ledger that it came with cost. */
  readonly carried: number;
  /** What it cost in the input. */
  readonly tokensIn: number;
  /** For a result, its call. */
  readonly call: Block | undefined;
  readonly pinned: boolean;
  /** What it holds. */
  own: View;
  /** What it held before it was first shortened. */
  full: View | undefined;
  /** What is sent: the same, or with repeated text left to another block. */
  shown: View;
  /** For a block that an earlier compaction shortened: the reference to its original. */
  inherited: string | undefined;
  /** For a back-reference from an earlier compaction: the text that it stands for. */
  restored: View | undefined;
  /** Whether an earlier compaction left some of its lines to a later result. */
  leansOnLater: boolean;
  /** Whether the cleaning passes have been over it. */
  isTidy: boolean;
  /** Text or a call whose reasoning has left. It is written anew even if unchanged, without the id that tied the two. */
  detached: boolean;
  /** For a call, what it is about. */
  topics: readonly Topic[] | undefined;
  /** For a call that writes to a file, the hashes of the lines that it takes out and puts in. */
  edit: { removes: number[]; adds: number[] } | undefined;
  /** Its words, names and lines, once they are on record. A call's are those of its decoded arguments. */
  scans: readonly Scan[] | undefined;
  /** Its greatest similarity to a later block, once it has been compared. */
  similarity: number | undefined;
}

/** What is left of a unit. */
export interface Span {
  readonly unit: Unit;
  readonly blocks: Block[];
  /** The note of an earlier compaction. */
  readonly isNote: boolean;
}

export const isSigned = (block: Block): boolean => Boolean(block.part.signed) && !block.detached;
export const isResult = (block: Block): boolean => block.part.kind === 'result';
export const isEditableResult = (block: Block): boolean => isResult(block) && !block.part.fixed && !block.pinned;
export const isAttachment = (block: Block): boolean => block.part.kind === 'media' && !block.fromModel;
export const isModelTurn = ({ unit }: Span): boolean => unit.kind === 'exchange' || unit.kind === 'reply';

/** What the user said or attached, in a message of its own or beside results. */
export function isRequest(block: Block, span: Span): boolean {
  return !block.fromModel && !isResult(block) && span.unit.kind !== 'system' && !span.isNote;
}

/** `from` after one more edit. */
export function edited(from: View, text: string, cause: Cause, level = from.level, hasMedia = from.hasMedia): View {
  const next = from.text.with(text);
  const tokens = next.tokens + (hasMedia ? from.tokens - from.text.tokens : 0);
  return { text: next, level, hasMedia, tokens, steps: [...from.steps, { ...cause, tokens }] };
}

/** `from` with cleaner text, unless that leaves nothing or saves nothing. */
export function cleaned(from: View, text: string, cause: Cause): View {
  if (text === from.text.value || !text.trim()) return from;
  const view = edited(from, text, cause);
  return view.tokens < from.tokens ? view : from;
}

export function referenceTo(block: Block): string {
  if (block.inherited) return block.inherited;
  const { message, index, part } = block;
  const text = part.kind === 'media' ? block.arrived.text.with(part.media?.[0].text ?? '') : sourceOf(block).text;
  return placeName({ message, part: index || undefined, check: letters(text.digest) });
}

/** What a block held before any cut. For a back-reference that was fed back to us, that is its referent's text. */
export function sourceOf(block: Block): View {
  return block.restored ?? block.arrived;
}

/** The form to shorten from, and to measure. An excerpt of an excerpt would miscount its gaps. */
export const unshortened = (block: Block): View => block.full ?? block.own;

/** Gives a block a shorter form, unless that saves nothing. */
export function stepDown(block: Block, view: View): void {
  if (view.tokens >= block.own.tokens) return;
  block.full ??= block.own;
  block.own = block.shown = view;
}
