import type { Json } from '../../formats/format.ts';
import { objectsIn } from '../../formats/shape.ts';

/** The objects in a field that holds one, or a list, or the JSON text of either. */
export function objectsWrittenIn(value: unknown): Json[] {
  try {
    return objectsIn([typeof value === 'string' ? JSON.parse(value) : value].flat());
  } catch {
    return [];
  }
}
