import type { Text } from '../history/text.ts';

const SATURATION = 1.2;
const LENGTH_EFFECT = 0.75;

/** Numbers the goal's words, in an open-addressed table: each word of every text is looked up in it. */
function numberTerms(goal: readonly Text[]): { slots: Int32Array; slotOf: (word: number) => number } {
  const count = goal.reduce((sum, { scan }) => sum + scan.words.length, 2);
  const slots = new Int32Array(2 ** (32 - Math.clz32(2 * count)));
  const mask = slots.length - 1;
  const slotOf = (word: number): number => {
    let slot = word & mask;
    while (slots[slot] !== 0 && slots[slot] !== word) slot = (slot + 1) & mask;
    return slot;
  };
  for (const { words } of goal.map((text) => text.scan)) {
    for (let i = 0; i < words.length; i += 2) slots[slotOf(words[i])] = words[i];
  }
  return { slots, slotOf };
}

/** BM25 of each text against the goal, as a share of the best. `lengths` are the texts' tokens. */
export function relevances(texts: readonly Text[], lengths: readonly number[], goal: readonly Text[]): Float64Array {
  const { slots, slotOf } = numberTerms(goal);
  const holders = new Int32Array(slots.length);
  const matches: number[] = [];
  const ends = new Int32Array(texts.length);
  let totalLength = 0;
  for (let at = 0; at < texts.length; at++) {
    const { words } = texts[at].scan;
    for (let i = 0; i < words.length; i += 2) {
      const term = slotOf(words[i]);
      if (slots[term] === 0) continue;
      holders[term]++;
      matches.push(term, words[i + 1]);
    }
    ends[at] = matches.length;
    totalLength += lengths[at];
  }

  const rarities = new Float64Array(slots.length);
  const scores = new Float64Array(texts.length);
  const meanLength = totalLength / texts.length || 1;
  let best = 0;
  for (let at = 0, i = 0; at < texts.length; at++) {
    const text = texts[at];
    const damping = SATURATION * (1 - LENGTH_EFFECT + (LENGTH_EFFECT * lengths[at]) / meanLength);
    for (; i < ends[at]; i += 2) {
      const term = matches[i];
      rarities[term] ||= Math.log(1 + (Math.max(0, texts.length - holders[term]) + 0.5) / (holders[term] + 0.5));
      scores[at] += (rarities[term] * matches[i + 1]) / (matches[i + 1] + damping);
    }
    // The goal's own texts match it fully, and would flatten all others.
    if (!goal.includes(text)) best = Math.max(best, scores[at]);
  }
  return scores.map((score) => (score === 0 ? 0 : Math.min(1, score / best)));
}
