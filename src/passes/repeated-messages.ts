import { type Block, type Cause, isAttachment, isModelTurn, isSigned, type Span } from '../history/block.ts';
import { type Change, removals } from '../history/changes.ts';
import { isSuperseded } from '../history/protections.ts';
import { type ArrivalPass, changesFor, type Pass } from './pass.ts';

const ECHO: Cause = { pass: 'repeated-messages', reason: 'the next message says the same', lossless: true };
const NOTICE: Cause = { pass: 'repeated-messages', reason: 'a later notice of its kind replaces it', lossless: false };
const SYSTEM: Cause = { ...NOTICE, reason: 'a later system message of its kind replaces it' };

function echoesIn(span: Span): Change[] {
  const { blocks, unit } = span;
  const says = ({ part }: Block): boolean => part.kind === 'assistant';
  if (blocks.findIndex(says) === blocks.findLastIndex(says)) return [];
  if (!isModelTurn(span) || unit.anchored || blocks.some((block) => isSigned(block) || block.pinned)) return [];
  return blocks.flatMap((block, i): Change[] => {
    const next = blocks[i + 1];
    if (block.part.kind !== 'assistant' || next?.part.kind !== 'assistant') return [];
    const isAlone = blocks[i - 1]?.message !== block.message && next.message !== block.message;
    if (!isAlone || next.own.text.value !== block.own.text.value) return [];
    return [{ kind: 'remove', block, span, cause: { ...ECHO, lossless: next.own.text.value === block.part.text } }];
  });
}

/** Of consecutive assistant messages with the same text, the last stays. */
export const echoes: ArrivalPass = (spans) => changesFor(spans, echoesIn);

/** Shortening can make two messages the same that were not. */
export const shortenedEchoes: Pass = (spans, { plan }) =>
  changesFor(spans, (span) => (plan.narrated.has(span) ? undefined : echoesIn(span)));

export const supersededSystemMessages: ArrivalPass = (spans, { window }) =>
  changesFor(spans, (span) => (isSuperseded(span, window) ? removals(span, span.blocks, SYSTEM) : undefined));

/** Of the host's notices of each kind that the caller names, the latest stays. */
export const oldNotices: ArrivalPass = (spans, { window, context: { notices } }) => {
  if (!notices.length) return [];
  const kindOf = ({ voice, part }: Block): string | undefined =>
    voice && notices.find((kind) => part.text.trimStart().startsWith(kind));
  const latest = new Map<string | undefined, Block>();
  for (const span of spans) for (const block of span.blocks) latest.set(kindOf(block), block);
  const isOld = (block: Block): boolean => {
    const kind = kindOf(block);
    return kind !== undefined && latest.get(kind) !== block && !block.pinned && block.message < window.unseenFrom;
  };

  let previous: Span | undefined;
  return spans.flatMap((span, at) => {
    // Some providers refuse an attachment that has no text beside it.
    const losesCaption =
      span.blocks.some(isAttachment) && span.blocks.every((block) => block.part.kind !== 'user' || isOld(block));
    const old = span.unit.anchored || losesCaption ? [] : span.blocks.filter(isOld);
    // A message that is all notice may go only if the model's next message still has a user's message before it.
    const followsUser = previous?.unit.kind === 'user' || previous?.unit.kind === 'exchange';
    const isSpare = (followsUser && !previous?.unit.open) || spans[at + 1]?.unit.kind === 'user';
    const isAll = old.length === span.blocks.length;
    if (span.blocks.length && !(isAll && isSpare)) previous = span;
    return isSpare || !isAll ? removals(span, old, NOTICE) : [];
  });
};
