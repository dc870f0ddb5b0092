import fc from 'fast-check';
import { expect } from 'vitest';
import { buildCase } from './laws/case.ts';

/** `VITE_PROPERTY_RUNS=20 npx vitest run test/properties` tries twenty times as many cases. */
const SCALE = Number(import.meta.env.VITE_PROPERTY_RUNS ?? 1);

const recipes = fc.record({
  seed: fc.noShrink(fc.noBias(fc.nat(1e6))),
  steps: fc.noBias(fc.integer({ min: 1, max: 24 })),
  percent: fc.noBias(fc.integer({ min: 1, max: 105 })),
});

/** Asserts that `law` finds nothing wrong in `runs` generated cases. */
export function holds(law, format, runs, settings) {
  const property = fc.property(recipes, (recipe) => {
    expect([...new Set(law(buildCase(format, recipe, settings)))]).toEqual([]);
  });
  fc.assert(property, { seed: 2027 + format.length, numRuns: runs * SCALE });
}
