import { type Block, type Cause, isModelTurn, isRequest, type Span } from '../fold/block.ts';
import type { Context } from '../fold/context.ts';
import { omit, removeFrom, type Window } from '../fold/window.ts';

const ECHO: Cause = { pass: 'repeated-messages', reason: 'the next message says the same', lossless: true };
const NOTICE: Cause = { pass: 'repeated-messages', reason: 'a later notice of its kind replaces it', lossless: false };

/** Of consecutive assistant messages with the same text, the last stays. */
function removeEchoes(window: Window, span: Span): void {
  const { blocks, unit } = span;
  if (unit.anchored || blocks.some(({ part, pinned }) => part.signed || pinned)) return;
  const echoes = blocks.filter(({ part, message }, i) => {
    const next = blocks[i + 1];
    const isAlone = blocks[i - 1]?.message !== message && next?.message !== message;
    return isAlone && part.kind === 'assistant' && next?.part.kind === 'assistant' && next.part.text === part.text;
  });
  const going = new Set(echoes);
  if (going.size) removeFrom(window, span, (block) => (going.has(block) ? ECHO : undefined));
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
  for (const span of window.spans) if (isModelTurn(span)) removeEchoes(window, span);
  if (notices.length) removeOldNotices(window, notices);
}
