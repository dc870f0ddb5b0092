// Long, old assistant text keeps its opening. It gets no marker, because a model copies what it seems to have written.
import {
  type Block,
  type Cause,
  edited,
  isModelTurn,
  isSigned,
  LINE,
  type Span,
  unshortened,
} from '../history/block.ts';
import { type Change, removals } from '../history/changes.ts';
import { perText, type Text } from '../history/text.ts';
import { boundary } from '../text/clip.ts';
import { eachSentence } from '../text/sentences.ts';
import { type ArrivalPass, changesFor, changesForBlocks, type Pass } from './pass.ts';
import { LAST_SENTENCE } from './tuning.ts';

/** How many characters an opening may have: as a rule, when room is short, and at the least. */
export const OPENING = 240;
export const BRIEF_OPENING = 100;
export const LEAST_OPENING = 48;

const NARRATION: Cause = { pass: 'old-narration', reason: 'an old reply keeps its opening', lossless: false };
const REASONING: Cause = { pass: 'old-narration', reason: 'an old reply keeps only text', lossless: false };
/** A heading, or a line that leads into more, is no place to stop. */
const LEADS_ON = /^#{1,6} |^\*\*[^*]*\*\*$|[:：]\**$/;

/** The first sentences of a text, within `length` characters if one ends by then. It stops short of a code block. */
export function openingOf(text: string, length: number): string {
  const start = text.length - text.trimStart().length;
  if (text.length - start <= length) return text;
  const [least, wanted] = [start + LEAST_OPENING, start + length];
  const most = wanted + (length > LEAST_OPENING ? LAST_SENTENCE : LEAST_OPENING);
  const fence = text.slice(0, most).indexOf('\n```', start);
  if (fence >= 0 && fence < least) return text.slice(0, fence).trimEnd();
  let end = 0;
  for (const sentence of eachSentence(text.slice(0, fence < 0 ? most + 1 : fence))) {
    if (sentence.end > (end < least ? most : wanted)) break;
    if (!LEADS_ON.test(sentence.text)) end = sentence.end;
  }
  if (end >= least) return text.slice(0, end);
  // No sentence ends in time, so the opening ends with a word.
  const space = text.slice(wanted, most).search(/\s/);
  return text.slice(0, space < 0 ? boundary(text, wanted) : wanted + space).trimEnd();
}

/** A text's openings, by the length that was asked for. */
const knownOpenings = perText(() => new Map<number, string>());

function openingOfText(text: Text, length: number): string {
  if (text.value.length <= length) return text.value;
  const openings = knownOpenings(text);
  const opening = openings.get(length) ?? openingOf(text.value, length);
  openings.set(length, opening);
  return opening;
}

/**
 * The model's blocks that shortening a turn would change. A signed exchange stays as it is. A reply can do without its
 * reasoning: what was signed then leaves whole, and plain text stands for it.
 */
export function narrationOf({ unit, blocks }: Span): Block[] {
  if (unit.anchored || blocks.some((block) => block.pinned)) return [];
  const said = blocks.filter(({ part }) => part.kind === 'assistant' && part.text.trim());
  if (unit.kind === 'reply') return said.length ? [...blocks] : [];
  return blocks.some(isSigned) ? [] : said;
}

/** About how many tokens shortening would save. */
export function narrationSaving(blocks: readonly Block[], length: number): number {
  let saving = 0;
  for (const { part, own, extra } of blocks) {
    const size = own.text.value.length;
    if (part.kind !== 'assistant') saving += own.tokens + extra;
    else if (size > length) saving += own.tokens * (1 - openingOfText(own.text, length).length / size);
  }
  return saving;
}

function shortened(span: Span, length: number): Change[] {
  const blocks = narrationOf(span);
  const isText = ({ part }: Block): boolean => part.kind === 'assistant' && part.text.trim() !== '';
  if (narrationSaving(blocks, length) === 0 && blocks.every(({ part }) => part.kind === 'assistant')) return [];
  const texts = blocks.filter(isText);
  const leaving = blocks.filter((block) => !isText(block));
  const changes = removals(span, leaving, REASONING);
  for (const block of texts) {
    const base = unshortened(block);
    const opening = openingOfText(base.text, length);
    const form = opening === base.text.value ? base : edited(base, opening, NARRATION, LINE);
    if (form.tokens < block.own.tokens)
      changes.push({ kind: 'shorten', block, form }, { kind: 'omit', message: span.unit.start });
  }
  for (const block of changes.length && span.unit.kind === 'reply' ? texts : []) {
    if (leaving.length || block.part.signed) changes.push({ kind: 'detach', block, isPlain: true });
  }
  return changes;
}

export const oldNarration: Pass = (spans, { plan }) =>
  changesFor(spans, (span) =>
    isModelTurn(span) && !plan.narrated.has(span) ? shortened(span, plan.opening) : undefined,
  );

/** Each cut decides afresh which replies stay whole, so those that an earlier one shortened get their text back. */
export const wholeReplies: ArrivalPass = (spans) =>
  changesForBlocks(spans, (block) =>
    block.fromModel && block.full && block.own !== block.full
      ? { kind: 'rewrite', block, form: block.full }
      : undefined,
  );
