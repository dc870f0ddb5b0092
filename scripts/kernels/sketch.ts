import { SKETCH_BYTES, symbolBit, withLetter, withSymbol } from '../../src/tokens/sketch.ts';

const COMMONEST = 10_000;

export function sketchOf(tokens: string[]): Buffer {
  const sketch = Buffer.alloc(SKETCH_BYTES);
  const set = (bit: number): void => {
    sketch[bit >> 3] |= 1 << (bit & 7);
  };

  // Letters count as familiar from their second word on; one word may be an accident.
  const seen = new Set<number>();
  for (const word of tokens.slice(0, COMMONEST).filter((token) => /^ ?[A-Za-z][a-z]+$/.test(token))) {
    const [first, ...rest] = Buffer.from(word.trim());
    let letters = withLetter(0, first);
    for (const code of rest) {
      letters = withLetter(letters, code);
      if (seen.has(letters)) set(letters);
      seen.add(letters);
    }
  }

  for (const token of tokens) {
    if (/^ ?[!-/:-@[-`{-~]+\n?$/.test(token))
      set(symbolBit(Buffer.from(token.replace('\n', '')).reduce(withSymbol, 0)));
  }
  return sketch;
}
