// BM25, the usual score of a text for a query: the sum, over the query's terms, of rarity times presence.

const SATURATION = 1.2;
/** How much a long text is marked down. Less than is usual, since a long passage also tends to say more. */
const LENGTH_PENALTY = 0.4;

/** How telling a term is that `holders` of `total` texts have. It is rounded, since engines differ in `Math.log`. */
export const rarity = (holders: number, total: number): number =>
  Math.round(256 * Math.log((total + 1) / (holders + 0.5))) / 256;

/** The count at which a term has half its greatest presence, in a text of this many times the mean length. */
export const damping = (relativeLength: number): number =>
  SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * relativeLength);

/** How much a text is about a term that it has `count` times: 1 for once in a text of the mean length. */
export const presence = (count: number, relativeLength: number): number =>
  (count * (SATURATION + 1)) / (count + damping(relativeLength));
