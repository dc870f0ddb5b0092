import { ORIGINAL, type Parsed, spans } from './spans.ts';

/** A shorter string takes less memory than a getter does. */
const LEAST_LENGTH = 256;

/**
 * Frees what parsed objects hold, though others still refer to them. Their larger members become getters that parse
 * the object's source again, and what they parse is kept only until the running code ends.
 */
export function hollowOut<Source extends object>(
  objects: Iterable<[object, Source]>,
  parse: (source: Source) => object,
): void {
  const sources = new WeakMap<object, Source>();
  const parsed = new Map<object, Parsed>();
  function parseAgain(object: object): Parsed {
    if (!parsed.size) queueMicrotask(() => parsed.clear());
    if (!parsed.has(object)) parsed.set(object, parse(sources.get(object) as Source) as Parsed);
    return parsed.get(object) as Parsed;
  }

  // One getter serves all the objects with its key, as a function for each would take as much as a short message.
  const getters = new Map<string, PropertyDescriptor>();
  function getterFor(key: string): PropertyDescriptor {
    const getter = getters.get(key) ?? {
      get(this: object): unknown {
        return parseAgain(this)[key];
      },
    };
    getters.set(key, getter);
    return getter;
  }

  for (const [object, source] of objects) {
    sources.set(object, source);
    // Its span holds the text that it was parsed from.
    spans.delete(object);
    if (ORIGINAL in object) (object as Parsed)[ORIGINAL] = () => (parseAgain(object) as Required<Parsed>)[ORIGINAL]();
    for (const key of Object.keys(object)) {
      const { value, get } = Object.getOwnPropertyDescriptor(object, key) as PropertyDescriptor;
      const isLarge = typeof value === 'string' ? value.length >= LEAST_LENGTH : value instanceof Object;
      if (isLarge || get) Object.defineProperty(object, key, getterFor(key));
    }
  }
}
