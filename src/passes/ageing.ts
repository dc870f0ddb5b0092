// Old results step down: whole, excerpt, one line. What is shown is always the tool's own text.

import { excerpt, outcomeLine } from '../excerpts/excerpt.ts';
import {
  type Block,
  type Cause,
  EXCERPT,
  edited,
  type Form,
  isOutput,
  type Level,
  LINE,
  referenceTo,
  sourceOf,
  unshortened,
} from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { citation, OUTPUT_OMITTED, seal } from '../text/markers.ts';
import { holdsSecret } from '../text/secrets.ts';
import { mediaNames } from './old-media.ts';
import { changesForBlocks, type Pass } from './pass.ts';
import { EXCERPT_TOKENS, MAX_LINE } from './tuning.ts';

/** About what a result costs as one line, with its marker. */
export const LINE_TOKENS = 40;

const AGED: Cause = { pass: 'ageing', reason: 'an old result steps down', lossless: false };
const REPETITIVE: Cause = { pass: 'repetitive-tools', reason: 'an old result of a much-called tool', lossless: false };

/** About what the excerpt of a result costs, without its marker. */
export function excerptTokens(block: Block): number {
  const { tokens } = sourceOf(block).text;
  return Math.min(tokens, Math.max(EXCERPT_TOKENS.least, Math.min(EXCERPT_TOKENS.most, tokens * EXCERPT_TOKENS.share)));
}

function marked(block: Block, body: string, what: string, level: Level, cause: Cause, context: Context): Form {
  const base = unshortened(block);
  const hasMedia = base.hasMedia && !context.runs('old-media');
  const reference = referenceTo(block);
  const media = base.hasMedia && !hasMedia ? `, ${mediaNames(block.part)} omitted` : '';
  const says = `${what}${media}; ${citation(reference, context.canRecall)}`;
  const text = seal({ body, says }, block.part.id ?? '', context.kernels);
  return edited(base, text, { ...cause, reference }, level, hasMedia);
}

/** An excerpt of about `tokens` tokens, which begins with what `question` names. */
export function asExcerpt(block: Block, tokens: number, cause: Cause, context: Context, question = ''): Form {
  const { text } = unshortened(block);
  const room = Math.floor((text.value.length * tokens) / Math.max(1, text.tokens));
  const body = room >= text.value.length ? text.value : excerpt(text.value, room, block.part.failed, question);
  return marked(block, body, body === text.value ? 'Text in full' : 'Excerpt', EXCERPT, cause, context);
}

/** The least that an output can become: a marker alone. */
export const asMarker = (block: Block, cause: Cause, context: Context): Form =>
  marked(block, '', OUTPUT_OMITTED, LINE, cause, context);

export function asLine(block: Block, cause: Cause, context: Context): Form {
  const line = outcomeLine(unshortened(block).text.value, block.part.failed) ?? '';
  const body = line.length <= MAX_LINE && !line.startsWith('[contextfold') && !holdsSecret(line) ? line : '';
  return marked(block, body, body ? `${OUTPUT_OMITTED} but for this line` : OUTPUT_OMITTED, LINE, cause, context);
}

/** Brings each tool's output down to the level that the plan gives it. */
export const ageing: Pass = (spans, { plan, context, question }) =>
  changesForBlocks(spans, (block) => {
    const level = isOutput(block) ? plan.levelOf(block) : block.own.level;
    if (level >= block.own.level) return undefined;
    const cause = plan.repetitive.has(block) ? REPETITIVE : AGED;
    const form =
      level === LINE ? asLine(block, cause, context) : asExcerpt(block, excerptTokens(block), cause, context, question);
    return { kind: 'shorten', block, form };
  });
