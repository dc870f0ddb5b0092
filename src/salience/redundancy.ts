import { type Block, unshortened } from '../history/block.ts';
import type { Context } from '../history/context.ts';

/** Shorter texts cost too little to be worth a signature. */
const MIN_CHARACTERS = 200;
/** A block is compared with this many earlier ones of about its size, which keeps the work linear. */
const NEIGHBOURS = 8;
/** Texts are grouped by length in steps of this ratio. Lengths further apart than a step cannot be very similar. */
const SIZE_STEP = Math.log(1.3);

/** Enters in `similarities` each block's greatest similarity to a later one. Blocks that have been compared are not compared again. */
export function compareBlocks(
  blocks: readonly Block[],
  similarities: WeakMap<Block, number>,
  { kernels, duplicateThreshold }: Context,
): void {
  const bySize = new Map<number, Block[]>();
  for (const block of blocks) {
    const { text } = unshortened(block);
    const isNew = !similarities.has(block);
    if (isNew) similarities.set(block, 0);
    if (text.value.length < MIN_CHARACTERS || block.part.kind === 'thinking') continue;
    const size = Math.floor(Math.log(text.value.length) / SIZE_STEP);
    for (let near = size - 1; isNew && near <= size + 1; near++) {
      for (const earlier of bySize.get(near) ?? []) {
        const other = unshortened(earlier).text;
        const [a, b] = [text.value.length, other.value.length];
        if (earlier.part.kind !== block.part.kind || Math.min(a, b) < duplicateThreshold * Math.max(a, b)) continue;
        const similarity = kernels.jaccard(other.signature, text.signature);
        similarities.set(earlier, Math.max(similarities.get(earlier) ?? 0, similarity));
      }
    }
    const peers = bySize.get(size) ?? [];
    if (peers.push(block) > NEIGHBOURS) peers.shift();
    bySize.set(size, peers);
  }
}
