import type { Json } from '../formats/format.ts';
import { fieldsOf } from '../formats/shape.ts';

function namesIn({ user, safety_identifier, safetyIdentifier, metadata }: Json): unknown[] {
  const { user_id, userId } = fieldsOf(metadata);
  return [user, safety_identifier, safetyIdentifier, user_id, userId];
}

/** The person whom a request names, under the providers' names for them or under the AI SDK's. */
export function endUserOf(request: Json): string | undefined {
  // One field may name the app and another the person, so all of them count.
  const names = [request, ...Object.values(fieldsOf(request.providerOptions))].map(fieldsOf).flatMap(namesIn);
  const texts = names.filter(Boolean).map((name) => (typeof name === 'string' ? name : JSON.stringify(name)));
  return [...new Set(texts)].join(' ') || undefined;
}
