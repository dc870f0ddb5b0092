import type { Text } from '../history/text.ts';
import type { Kernels } from '../kernels/engines.ts';
import { damping, rarity } from '../text/bm25.ts';

/** Of a huge paste, only so many distinct words are part of the goal. Every ranking makes a table of them. */
const MOST_GOAL_WORDS = 20_000;

/** BM25 of each text against the goal, as a share of the best. `lengths` are the texts' tokens. */
export function relevances(
  texts: readonly Text[],
  lengths: readonly number[],
  goal: readonly Text[],
  kernels: Kernels,
): number[] {
  const meanLength = lengths.reduce((sum, length) => sum + length, 0) / texts.length || 1;
  const scores = kernels.bm25({
    goal: goal.map(({ scan }) => scan.words.subarray(0, 2 * MOST_GOAL_WORDS)),
    texts: texts.map(({ scan }) => scan.words),
    dampings: lengths.map((length) => damping(length / meanLength)),
    rarities: Array.from({ length: texts.length + 1 }, (_, holders) => rarity(holders, texts.length)),
  });
  // The goal's own texts match it fully, and would flatten all others.
  const best = scores.reduce((most, score, at) => (score > most && !goal.includes(texts[at]) ? score : most), 0);
  return scores.map((score) => (score === 0 ? 0 : Math.min(1, score / best)));
}
