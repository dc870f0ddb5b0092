// Scores texts against a goal, as src/kernels/js/bm25.ts defines it. Linear in the words. It takes one text at a time
// and keeps only the words that the goal has too, which in a long history are a small part.
//
//   INPUT: | dampings, which become scores | rarities | where each text's matches end | goal | table | matches | text |
//
// A word is a hash and a count, a table slot is a hash and how many texts hold it, and a match is a slot and a count.
import { INPUT, reserve } from './layout';

let table: usize = 0;
let mask: u32 = 0;

@inline
function isOther(index: u32, hash: u32): u32 {
  const key = load<u32>(table + (index << 3));
  return <u32>(key != hash) & <u32>(key != 0);
}

@inline
function slotOf(hash: u32): usize {
  let index = hash & mask;
  while (isOther(index, hash)) index = (index + 1) & mask;
  return table + (index << 3);
}

/** Makes a table of the goal's words, and returns where the matches begin. */
export function setGoal(start: usize, end: usize): usize {
  table = end;
  // From four to eight slots for each word, so that few look-ups meet another word.
  mask = u32.MAX_VALUE >> clz(<u32>((end - start) >> 1) | 1);
  const matches = table + 8 * (mask + 1);
  reserve(matches);
  memory.fill(table, 0, matches - table);
  for (let word = start; word < end; word += 8) store<u32>(slotOf(load<u32>(word)), load<u32>(word));
  return matches;
}

/**
 * Replaces a text's words by its matches, and returns their end. No branch asks whether a word is in the goal, so the
 * others are counted too, in empty slots that nothing reads.
 */
export function matchWords(start: usize, end: usize): usize {
  let match = start;
  for (let word = start; word < end; word += 8) {
    const slot = slotOf(load<u32>(word));
    store<u32>(slot, load<u32>(slot, 4) + 1, 4);
    store<u32>(match, load<u32>(word, 4), 4);
    store<u32>(match, slot);
    match += <usize>(load<u32>(slot) != 0) << 3;
  }
  return match;
}

export function scoreMatches(texts: usize): void {
  const rarities = INPUT + 8 * texts;
  const ends = rarities + 8 * (texts + 1);
  let match = table + 8 * (mask + 1);
  for (let text: usize = 0; text < texts; text++) {
    const damping = load<f64>(INPUT + 8 * text);
    let score: f64 = 0;
    for (const end = <usize>load<u32>(ends + 4 * text); match < end; match += 8) {
      const holders = load<u32>(load<u32>(match), 4);
      const count = <f64>load<i32>(match, 4);
      score += (load<f64>(rarities + 8 * holders) * count) / (count + damping);
    }
    store<f64>(INPUT + 8 * text, score);
  }
}
