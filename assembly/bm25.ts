// Scores texts against a goal, as src/kernels/js/bm25.ts defines it. Linear in the words. Whether a word is in the goal
// cannot be predicted, so no branch depends on that.
//
//   INPUT: | dampings, which become scores | rarities | where the goal and each text end | words | table |
//
// A word is a hash and a count. A table slot is a hash and how many texts hold it.
import { INPUT, reserve } from './layout';

@inline
function slotOf(hash: u32, table: usize, mask: u32): usize {
  let index = hash & mask;
  for (let key = load<u32>(table + (index << 3)); <u32>(key != hash) & <u32>(key != 0); key = load<u32>(table + (index << 3))) {
    index = (index + 1) & mask;
  }
  return table + (index << 3);
}

export function bm25(texts: usize): void {
  const rarities = INPUT + 8 * texts;
  const ends = rarities + 8 * (texts + 1);
  const goal = ends + 4 * (texts + 1);
  const goalEnd = <usize>load<u32>(ends);
  const table = <usize>load<u32>(ends + 4 * texts);
  // From four to eight slots for each word, so that few look-ups meet another word.
  const mask = u32.MAX_VALUE >> clz(<u32>((goalEnd - goal) >> 1) | 1);
  reserve(table + 8 * (mask + 1));
  memory.fill(table, 0, 8 * (mask + 1));
  for (let word = goal; word < goalEnd; word += 8) store<u32>(slotOf(load<u32>(word), table, mask), load<u32>(word));

  // The words that are in the goal move up to take the place of the others, each with its slot in place of its hash.
  let word = goalEnd;
  let match = goalEnd;
  for (let text: usize = 1; text <= texts; text++) {
    for (const end = <usize>load<u32>(ends + 4 * text); word < end; word += 8) {
      const slot = slotOf(load<u32>(word), table, mask);
      store<u32>(slot, load<u32>(slot, 4) + 1, 4);
      store<u32>(match, load<u32>(word, 4), 4);
      store<u32>(match, slot);
      match += <usize>(load<u32>(slot) != 0) << 3;
    }
    store<u32>(ends + 4 * text, match);
  }

  match = goalEnd;
  for (let text: usize = 0; text < texts; text++) {
    const damping = load<f64>(INPUT + 8 * text);
    let score: f64 = 0;
    for (const end = <usize>load<u32>(ends + 4 * text, 4); match < end; match += 8) {
      const count = <f64>load<i32>(match, 4);
      score += (load<f64>(rarities + 8 * load<u32>(load<u32>(match), 4)) * count) / (count + damping);
    }
    store<f64>(INPUT + 8 * text, score);
  }
}
