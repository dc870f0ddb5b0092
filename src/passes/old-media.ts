import type { Part } from '../formats/format.ts';
import { type Block, edited, type Form, isAttachment, LINE, referenceTo } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { plural } from '../text/clip.ts';
import { citation, seal } from '../text/markers.ts';
import { changesForBlocks, type Pass } from './pass.ts';

/** Such as "2 images and 1 document". */
export function mediaNames({ media = [] }: Part): string {
  const labels = [...new Set(media.map(({ label }) => label))];
  return labels.map((label) => plural(media.filter((entry) => entry.label === label).length, label)).join(' and ');
}

/** The marker that takes the place of an attachment in a user's message. */
export function withoutAttachment(block: Block, context: Context): Form {
  const reference = referenceTo(block);
  const says = `${mediaNames(block.part)} omitted; ${citation(reference, context.canRecall && Boolean(block.part.media?.[0].text))}`;
  const cause = { pass: 'old-media', reason: 'an old attachment', lossless: false, reference } as const;
  return edited(block.own, seal({ body: '', says }, '', context.kernels), cause, LINE, false);
}

export const oldMedia: Pass = (spans, { plan, context }) =>
  changesForBlocks(spans, (block) =>
    isAttachment(block) && plan.levelOf(block) < block.own.level
      ? { kind: 'shorten', block, form: withoutAttachment(block, context) }
      : undefined,
  );
