import { expect, it, vi } from 'vitest';
import { rarity } from '../../src/text/bm25.ts';

it('gives the same rarities in an engine whose logarithm differs in its last bits', () => {
  const table = () => Array.from({ length: 40_000 }, (_, at) => rarity(at % 200, 200 + 37 * Math.floor(at / 200)));
  const exact = table();
  const { log } = Math;
  for (const error of [-4, 4]) {
    const spy = vi.spyOn(Math, 'log').mockImplementation((value) => log(value) * (1 + error * Number.EPSILON));
    const skewed = table();
    spy.mockRestore();
    expect(skewed).toEqual(exact);
  }
});
