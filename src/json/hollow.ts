import { ORIGINAL, type Parsed, spans } from './spans.ts';

/** A shorter string takes less memory than a getter does. */
const LEAST_LENGTH = 256;

/**
 * Frees what a parsed object holds, though others still refer to it. Its larger members become getters that parse it
 * again, and what they parse is kept only until the running code ends.
 */
export function hollowOut(object: object, parseAgain: () => object): void {
  let fresh: Record<string, unknown> | undefined;
  function read(key: string): unknown {
    if (!fresh) {
      fresh = parseAgain() as Record<string, unknown>;
      queueMicrotask(() => {
        fresh = undefined;
      });
    }
    return fresh[key];
  }
  // Its span holds the text that it was parsed from.
  spans.delete(object);
  if (ORIGINAL in object) (object as Parsed)[ORIGINAL] = () => (parseAgain() as Required<Parsed>)[ORIGINAL]();
  for (const key of Object.keys(object)) {
    const { value, get } = Object.getOwnPropertyDescriptor(object, key) as PropertyDescriptor;
    const isLarge = typeof value === 'string' ? value.length >= LEAST_LENGTH : value instanceof Object;
    if (isLarge || get) Object.defineProperty(object, key, { get: read.bind(undefined, key) });
  }
}
