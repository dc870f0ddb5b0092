// A text's score is a sum over its words that the goal has too: rarity × count ÷ (count + damping). The caller gives
// the rarities, so that no logarithm is taken here, where two engines might round it differently.
import type { Bm25Input } from '../kernels.ts';

export function bm25({ goal, texts, dampings, rarities }: Bm25Input): number[] {
  const goalValues = goal.reduce((sum, words) => sum + words.length, 1);
  const mask = -1 >>> Math.clz32(2 * goalValues);
  // An open-addressed table of the goal's words, each with the number of texts that hold it.
  const table = new Int32Array(2 * (mask + 1));
  const slotOf = (hash: number): number => {
    let index = hash & mask;
    while (table[2 * index] !== 0 && table[2 * index] !== hash) index = (index + 1) & mask;
    return 2 * index;
  };
  for (const words of goal) for (let at = 0; at < words.length; at += 2) table[slotOf(words[at])] = words[at];

  const matches: number[] = [];
  const ends = texts.map((words) => {
    for (let at = 0; at < words.length; at += 2) {
      const slot = slotOf(words[at]);
      if (table[slot] === 0) continue;
      table[slot + 1]++;
      matches.push(slot, words[at + 1]);
    }
    return matches.length;
  });

  let at = 0;
  return ends.map((end, text) => {
    let score = 0;
    for (; at < end; at += 2)
      score += (rarities[table[matches[at] + 1]] * matches[at + 1]) / (matches[at + 1] + dampings[text]);
    return score;
  });
}
