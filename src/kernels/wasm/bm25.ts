// Lays out the input that assembly/bm25.ts draws.
import type { Bm25Input } from '../kernels.ts';
import { fullInstance } from './full.ts';

export function bm25({ goal, texts, dampings, rarities }: Bm25Input): number[] {
  const wasm = fullInstance();
  const { exports, inputAt } = wasm;
  /** Copies words to an address, and returns their end. */
  const append = (address: number, words: Int32Array): number => {
    const end = address + 4 * words.length;
    wasm.claim(end - inputAt);
    wasm.words.set(words, address / 4);
    return end;
  };
  const floats = (): Float64Array => new Float64Array(wasm.words.buffer, inputAt, 2 * texts.length + 1);

  const endsAt = inputAt + 8 * (2 * texts.length + 1);
  const goalAt = endsAt + 4 * texts.length;
  wasm.claim(goalAt - inputAt);
  floats().set(dampings.concat(rarities));
  let end = exports.setGoal(goalAt, goal.reduce(append, goalAt));
  for (let text = 0; text < texts.length; text++) {
    end = exports.matchWords(end, append(end, texts[text]));
    wasm.words[endsAt / 4 + text] = end;
  }
  exports.scoreMatches(texts.length);
  const scores = floats();
  return texts.map((_, text) => scores[text]);
}
