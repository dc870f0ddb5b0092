import type { Json } from '../formats/format.ts';
import { providerFields } from '../formats/guards.ts';
import { fieldsOf } from '../formats/shape.ts';

/** The person whom a request names, under the providers' names for them or under the AI SDK's. */
export function endUserOf(request: Json): string | undefined {
  const { user, safetyIdentifier, metadata } = providerFields(request);
  const names = [
    request.user ?? user,
    request.safety_identifier ?? safetyIdentifier,
    fieldsOf(request.metadata).user_id ?? fieldsOf(metadata).userId,
  ];
  // One field may name the app and another the person, so all of them count.
  const texts = names.filter(Boolean).map((name) => (typeof name === 'string' ? name : JSON.stringify(name)));
  return [...new Set(texts)].join(' ') || undefined;
}
