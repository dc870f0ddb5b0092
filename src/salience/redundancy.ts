import type { Context } from '../history/context.ts';
import type { Text } from '../history/text.ts';

/** Shorter texts cost too little to be worth a signature. */
const MIN_CHARACTERS = 200;
/** A text is compared with this many of those that are closest to it in length, which keeps the work linear. */
const NEIGHBOURS = 8;

/** For each text, its greatest similarity to a later one, if that reaches the threshold. */
export function redundancies(
  items: readonly { readonly text: Text; readonly message: number }[],
  { kernels, duplicateThreshold }: Context,
): number[] {
  const found = items.map(() => 0);
  const lengthAt = (at: number): number => items[at].text.value.length;
  const byLength = [...items.keys()]
    .filter((at) => lengthAt(at) >= MIN_CHARACTERS)
    .sort((a, b) => lengthAt(a) - lengthAt(b));
  for (const [place, shorter] of byLength.entries()) {
    for (const longer of byLength.slice(place + 1, place + 1 + NEIGHBOURS)) {
      if (lengthAt(shorter) < duplicateThreshold * lengthAt(longer)) break;
      const similarity = kernels.jaccard(items[shorter].text.signature, items[longer].text.signature);
      const earlier = items[shorter].message <= items[longer].message ? shorter : longer;
      if (similarity >= duplicateThreshold) found[earlier] = Math.max(found[earlier], similarity);
    }
  }
  return found;
}
