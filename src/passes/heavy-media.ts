// Providers limit a request's bytes as well as its tokens, and a screenshot has many bytes for each token.
import { type Block, type Cause, isAttachment, isEditable, isResult } from '../history/block.ts';
import type { Change } from '../history/changes.ts';
import { blocksOf } from '../history/window.ts';
import { asExcerpt } from './ageing.ts';
import { withoutAttachment } from './old-media.ts';
import type { ArrivalPass } from './pass.ts';
import { KEPT_SHARE } from './tuning.ts';

const HEAVY: Cause = { pass: 'old-media', reason: 'the request has too many bytes', lossless: false };

/** About how many bytes blocks take on the wire. */
export function bytesOf(blocks: readonly Block[]): number {
  let bytes = 0;
  for (const { shown, part } of blocks) {
    bytes += shown.text.value.length;
    if (shown.hasMedia) for (const media of part.media ?? []) bytes += media.bytes ?? 0;
  }
  return bytes;
}

/** Removes media that the model has seen: the oldest first, and what the person attached last. */
export const heavyMedia: ArrivalPass = (spans, { window, repeats, context }) => {
  const blocks = blocksOf({ spans });
  let excess = bytesOf(blocks) - KEPT_SHARE * (context.maxBytes ?? Number.POSITIVE_INFINITY);
  const changes: Change[] = [];
  const isPersonal = (block: Block): number => Number(block.voice === 'person');
  for (const block of blocks.filter(({ shown }) => shown.hasMedia).sort((a, b) => isPersonal(a) - isPersonal(b))) {
    const mayChange =
      isEditable(block) && block.message < window.unseenFrom && (isAttachment(block) || isResult(block));
    if (excess <= 0 || !mayChange || repeats.isReferent(block)) continue;
    const form = isResult(block)
      ? asExcerpt(block, Number.POSITIVE_INFINITY, HEAVY, context)
      : withoutAttachment(block, context);
    changes.push({ kind: 'shorten', block, form });
    excess -= bytesOf([block]) - form.text.value.length;
  }
  return changes;
};
