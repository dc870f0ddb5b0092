// Old results step down: whole, excerpt, one line. What is shown is always the tool's own text.

import { excerpt, outcomeLine } from '../excerpts/excerpt.ts';
import {
  type Block,
  type Cause,
  EXCERPT,
  edited,
  type Level,
  LINE,
  referenceTo,
  sourceOf,
  stepDown,
  unshortened,
  type View,
} from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { citation, seal } from '../text/markers.ts';
import { mediaNames } from './old-media.ts';

/** About what a result costs as one line, with its marker. */
export const LINE_TOKENS = 40;
const MAX_LINE = 160;
const EXCERPT_TOKENS = { least: 120, most: 400, share: 0.25 };

const ONE_LINE = 'Output omitted';

export function levelOfMarker(says: string): Level {
  return says.startsWith(ONE_LINE) ? LINE : EXCERPT;
}

/** About what the excerpt of a result costs, without its marker. */
export function excerptTokens(block: Block): number {
  const { tokens } = sourceOf(block).text;
  return Math.min(tokens, Math.max(EXCERPT_TOKENS.least, Math.min(EXCERPT_TOKENS.most, tokens * EXCERPT_TOKENS.share)));
}

function marked(block: Block, body: string, what: string, level: Level, cause: Cause, context: Context): View {
  const base = unshortened(block);
  const hasMedia = base.hasMedia && !context.runs('old-media');
  const reference = referenceTo(block);
  const media = base.hasMedia && !hasMedia ? `, ${mediaNames(block.part)} omitted` : '';
  const says = `${what}${media}; ${citation(reference, context.canRecall)}`;
  const text = seal({ body, says }, block.part.id ?? '', context.kernels);
  return edited(base, text, { ...cause, reference }, level, hasMedia);
}

/** An excerpt of about `tokens` tokens. */
export function asExcerpt(block: Block, tokens: number, cause: Cause, context: Context): View {
  const { text } = unshortened(block);
  const room = Math.floor((text.value.length * tokens) / Math.max(1, text.tokens));
  const body = room >= text.value.length ? text.value : excerpt(text.value, room, block.part.failed);
  return marked(block, body, body === text.value ? 'Text in full' : 'Excerpt', EXCERPT, cause, context);
}

export function asLine(block: Block, cause: Cause, context: Context): View {
  const line = outcomeLine(unshortened(block).text.value, block.part.failed) ?? '';
  const body = line.length <= MAX_LINE && !line.startsWith('[contextfold') ? line : '';
  return marked(block, body, body ? `${ONE_LINE} but for this line` : ONE_LINE, LINE, cause, context);
}

export function age(block: Block, level: Level, cause: Cause, context: Context): void {
  const view = level === LINE ? asLine(block, cause, context) : asExcerpt(block, excerptTokens(block), cause, context);
  stepDown(block, view);
}
