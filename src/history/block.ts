import type { Part } from '../formats/format.ts';
import type { Edit } from '../report.ts';
import { letters, placeName } from '../text/references.ts';
import type { Text } from './text.ts';
import type { Unit } from './units.ts';
import type { Voice } from './voices.ts';

/** How much of a block is left. A block only ever moves down. */
export const WHOLE = 2;
export const EXCERPT = 1;
export const LINE = 0;
export type Level = typeof WHOLE | typeof EXCERPT | typeof LINE;

/** Why an edit was made, as the report gives it. */
export type Cause = Pick<Edit, 'pass' | 'reason' | 'lossless' | 'reference'>;

/** What a block holds after some edits, and those edits. */
export interface Form {
  readonly text: Text;
  readonly level: Level;
  readonly hasMedia: boolean;
  /** Its text and media. */
  readonly tokens: number;
  /** Each edit, with the tokens that were left after it. */
  readonly steps: readonly (Cause & { readonly tokens: number })[];
}

/** Text that an earlier compaction put around a part's own text. It is found again when output is fed back. */
export interface EarlierNote {
  readonly before: string;
  readonly after: string;
}

/** One part of a message that is still in the request. Only `applyChanges` changes one once it has arrived. */
export interface Block {
  readonly message: number;
  /** Its place among the message's parts. */
  readonly index: number;
  readonly fromModel: boolean;
  /** Who speaks, for a block in the user role that is not a result. */
  readonly voice: Voice | undefined;
  /** For system and user text, what it has in common with its repeats. */
  readonly template: string | undefined;
  part: Part;
  /** As it came, without any earlier note. */
  readonly arrived: Form;
  /** What it costs in any form, such as a call's markup. */
  extra: number;
  /** The note that it came with, until a cut takes that away. */
  earlierNote: EarlierNote | undefined;
  /** What an earlier compaction put after a user's text, whether or not a cut has taken it away since. */
  readonly appended: string;
  /** What that note cost. */
  readonly noteTokens: number;
  /** What it cost in the input. */
  readonly tokensIn: number;
  /** For a tool's output, the block that made the call. */
  readonly call: Block | undefined;
  /** For a call that the provider stores, the reasoning that its id may tie it to. */
  readonly reasoning: Block | undefined;
  readonly pinned: boolean;
  hasLeft: boolean;
  /** What it holds. */
  own: Form;
  /** What it held before it was first shortened. */
  full: Form | undefined;
  /** What is sent: the same as `own`, or with repeated text left to another block. */
  shown: Form;
  /** For a block that an earlier compaction shortened: the reference to its original. */
  readonly inherited: string | undefined;
  /** The words of the marker that an earlier compaction closed it with. */
  readonly marker: string | undefined;
  /** For a block that only refers to an earlier result: the text that it stands for. */
  restored: Form | undefined;
  /** Whether the cleaning passes have been over it. */
  isTidy: boolean;
  /** Text or a call whose reasoning has left. It is written anew even if unchanged, without the id that tied the two. */
  detached: boolean;
}

/** The blocks that are left of a unit. */
export interface Span {
  readonly unit: Unit;
  readonly blocks: Block[];
}

export const isSigned = (block: Block): boolean => Boolean(block.part.signed) && !block.detached;
export const isResult = (block: Block): boolean => block.part.kind === 'result';
/** A tool's output that came as user text. */
export const isToolText = (block: Block): boolean => block.voice === 'tool';
export const isOutput = (block: Block): boolean => isResult(block) || isToolText(block);
export const isEditable = (block: Block): boolean => !block.part.fixed && !block.pinned;
export const isEditableResult = (block: Block): boolean => isResult(block) && isEditable(block);
export const isAttachment = (block: Block): boolean => block.part.kind === 'media' && !block.fromModel;
export const isModelTurn = ({ unit }: Span): boolean => unit.kind === 'exchange' || unit.kind === 'reply';

/** What opens a turn: anything in a user message of its own, and what the person says beside results. */
export const isRequest = (block: Block, span: Span): boolean =>
  block.voice === 'person' || (block.voice !== undefined && span.unit.kind === 'user');

/** What the host or a tool adds to an exchange in the user role, such as a reminder. */
export const isAside = (block: Block, span: Span): boolean => block.voice !== undefined && !isRequest(block, span);

/** `from` after one more edit. */
export function edited(from: Form, text: string, cause: Cause, level = from.level, hasMedia = from.hasMedia): Form {
  const next = from.text.with(text);
  const tokens = next.tokens + (hasMedia ? from.tokens - from.text.tokens : 0);
  return { text: next, level, hasMedia, tokens, steps: [...from.steps, { tokens, ...cause }] };
}

/** `from` with cleaner text, unless that leaves nothing or saves nothing. */
export function cleaned(from: Form, text: string, cause: Cause): Form {
  if (text === from.text.value || !text.trim()) return from;
  const form = edited(from, text, cause);
  return form.tokens < from.tokens ? form : from;
}

export function referenceTo(block: Block): string {
  if (block.inherited) return block.inherited;
  const { message, index, part } = block;
  const text = part.kind === 'media' ? block.arrived.text.with(part.media?.[0].text ?? '') : sourceOf(block).text;
  return placeName({ message, part: index || undefined, check: letters(text.digest) });
}

/** What a block held before any cut. For one that only refers to an earlier result, that is the earlier text. */
export function sourceOf(block: Block): Form {
  return block.restored ?? block.arrived;
}

/** The form to shorten from, and to measure. An excerpt of an excerpt would miscount its gaps. */
export const unshortened = (block: Block): Form => block.full ?? block.own;

/** A tool's own words in its output: cleaned, and without a marker that an earlier compaction closed them with. */
export function ownTextOf(block: Block): string {
  const { value } = unshortened(block).text;
  return block.marker === undefined || block.restored ? value : value.slice(0, Math.max(0, value.lastIndexOf('\n')));
}
