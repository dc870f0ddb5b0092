import type { Block } from '../fold/block.ts';
import type { Text } from '../text/text.ts';

const SATURATION = 1.2;
const LENGTH_EFFECT = 0.75;

/** BM25 of each block against the goal, as a share of the best. */
export function relevances(blocks: readonly Block[], goal: readonly Text[]): Float64Array {
  const terms = new Map<number, number>();
  for (const { scan } of goal) {
    for (let i = 0; i < scan.words.length; i += 2) if (!terms.has(scan.words[i])) terms.set(scan.words[i], terms.size);
  }
  const holders = new Int32Array(terms.size);
  const matches: number[] = [];
  const ends = new Int32Array(blocks.length);
  let totalTokens = 0;
  for (const [at, { own }] of blocks.entries()) {
    const { words } = own.text.scan;
    for (let i = 0; i < words.length; i += 2) {
      const term = terms.get(words[i]);
      if (term === undefined) continue;
      holders[term]++;
      matches.push(term, words[i + 1]);
    }
    ends[at] = matches.length;
    totalTokens += own.text.tokens;
  }

  const rarity = Float64Array.from(holders, (count) => Math.log(1 + (blocks.length - count + 0.5) / (count + 0.5)));
  const scores = new Float64Array(blocks.length);
  let best = 0;
  for (let at = 0, i = 0; at < blocks.length; at++) {
    const { text } = blocks[at].own;
    const damping =
      SATURATION * (1 - LENGTH_EFFECT + (LENGTH_EFFECT * text.tokens * blocks.length) / (totalTokens || 1));
    for (; i < ends[at]; i += 2) scores[at] += (rarity[matches[i]] * matches[i + 1]) / (matches[i + 1] + damping);
    // The goal's own blocks match it fully, and would flatten all others.
    if (!goal.includes(text)) best = Math.max(best, scores[at]);
  }
  return scores.map((score) => (score === 0 ? 0 : Math.min(1, score / best)));
}
