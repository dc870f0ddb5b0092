import type { Text } from '../history/text.ts';

/** How many names, found in no other text, make for a utility of one half. */
const TELLING_NAMES = 2;

/**
 * For each text, how many of its names the model wrote after it, on a scale up to 1. A name counts by its rarity: one
 * that is everywhere says nothing of where the model took it from.
 */
export function utilities(
  items: readonly { readonly text: Text; readonly message: number }[],
  lastUses: ReadonlyMap<number, number>,
): number[] {
  const holders = new Map<number, number>();
  const usedNames = items.map(({ text: { scan }, message }) => {
    const used: number[] = [];
    for (let i = 0; i < scan.names.length; i += 3) {
      const name = scan.names[i];
      if ((lastUses.get(name) ?? 0) <= message) continue;
      used.push(name);
      holders.set(name, (holders.get(name) ?? 0) + 1);
    }
    return used;
  });
  return usedNames.map((names) => {
    const reused = names.reduce((sum, name) => sum + 1 / (holders.get(name) ?? 1) ** 2, 0);
    return reused / (reused + TELLING_NAMES);
  });
}
