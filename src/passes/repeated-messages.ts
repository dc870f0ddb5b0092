import { type Block, type Cause, isModelTurn, isRequest, isSigned, type Span } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { omit, removeFrom, type Window } from '../history/window.ts';

const ECHO: Cause = { pass: 'repeated-messages', reason: 'the next message says the same', lossless: true };
const NOTICE: Cause = { pass: 'repeated-messages', reason: 'a later notice of its kind replaces it', lossless: false };

/** Of consecutive assistant messages with the same text, the last stays. */
export function removeEchoes(window: Window, span: Span): void {
  const { blocks, unit } = span;
  if (!isModelTurn(span) || unit.anchored || blocks.some((block) => isSigned(block) || block.pinned)) return;
  const causes = new Map<Block, Cause>();
  for (const [i, block] of blocks.entries()) {
    const next = blocks[i + 1];
    if (block.part.kind !== 'assistant' || next?.part.kind !== 'assistant') continue;
    const isAlone = blocks[i - 1]?.message !== block.message && next.message !== block.message;
    if (!isAlone || next.own.text.value !== block.own.text.value) continue;
    causes.set(block, { ...ECHO, lossless: next.own.text.value === block.part.text });
  }
  if (causes.size) removeFrom(window, span, (block) => causes.get(block));
}

/** Of the host's notices of each kind that the caller names, the latest stays. */
function removeOldNotices(window: Window, kinds: readonly string[]): void {
  const kindOf = (block: Block, span: Span): string | undefined =>
    isRequest(block, span) ? kinds.find((kind) => block.part.text.trimStart().startsWith(kind)) : undefined;
  const latest = new Map<string | undefined, Block>();
  for (const span of window.spans) for (const block of span.blocks) latest.set(kindOf(block, span), block);

  let previous: Span | undefined;
  for (const [at, span] of window.spans.entries()) {
    const isOld = (block: Block): boolean => {
      const kind = kindOf(block, span);
      return kind !== undefined && latest.get(kind) !== block && !block.pinned && block.message < window.unseenFrom;
    };
    // A message that is all notice may go only if a model turn still has a user's message before it.
    const followsUser = previous?.unit.kind === 'user' || previous?.unit.kind === 'exchange';
    const isSpare = (followsUser && !previous?.unit.open) || window.spans[at + 1]?.unit.kind === 'user';
    if (!span.unit.anchored && span.blocks.some(isOld) && (isSpare || !span.blocks.every(isOld))) {
      removeFrom(window, span, (block) => (isOld(block) ? NOTICE : undefined));
      omit(window, span);
    }
    if (span.blocks.length) previous = span;
  }
}

export function removeRepeatedMessages(window: Window, { notices }: Context): void {
  for (const span of window.spans) removeEchoes(window, span);
  if (notices.length) removeOldNotices(window, notices);
}
