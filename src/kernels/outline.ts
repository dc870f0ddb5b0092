// One pass over the bytes of a JSON text that finds what can be handled without parsing the rest, and what parsing
// would cost. It checks no syntax. It is apart from `Kernels` so that a bundle which reads no bytes leaves it out.

/** An item is an object in a list, where the list is the whole text or a member of it: a message, or a tool. */
export const ITEM = 0;
/** An item that `JSON.stringify` might not write back the same: it has white space, a fraction or a `\u`, say. */
export const FREELY_SPELT_ITEM = 1;
/** The content of a string of 4,096 ASCII characters or more, with no escape. */
export const LONG_STRING = 2;

export interface Outline {
  /** The kind, start and end of each item and long string, in the order in which they end. */
  readonly marks: number[];
  depth: number;
  values: number;
  objects: number;
  /** Whether a character may be beyond Latin-1, which makes a JavaScript string take two bytes for each. */
  isWide: boolean;
}

/** Takes the text in pages of equal size, a multiple of 64. `check` sees the outline after each, and may throw. */
export type Outliner = (pages: Iterable<Uint8Array>, check: (soFar: Outline) => void) => Outline;

export const emptyOutline = (): Outline => ({ marks: [], depth: 0, values: 1, objects: 0, isWide: false });
