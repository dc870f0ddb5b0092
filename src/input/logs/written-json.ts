import type { Json } from '../../formats/format.ts';
import { objectsIn } from '../../formats/shape.ts';
import { tryParse } from '../../json/try-parse.ts';

/** The objects in a field that holds one, or a list, or the JSON text of either. */
export function objectsWrittenIn(value: unknown): Json[] {
  return objectsIn([typeof value === 'string' ? tryParse(value) : value].flat());
}
