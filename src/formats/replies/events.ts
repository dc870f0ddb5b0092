// The events of a streamed reply, whichever provider sends them.
import type { Json } from '../format.ts';
import { isObject } from '../shape.ts';

/** An event's JSON. What holds no JSON, such as a comment or `[DONE]`, is kept as the text that it has on the wire. */
export type StreamEvent = Json | string;

/** Stands for an event in the middle of which the stream ended. */
export const BROKEN_OFF = '';

/** What a stream opens with before the provider has looked at the request. The last three are the AI SDK's. */
const PREAMBLE = /^(response\.(created|queued|in_progress)|stream-start|response-metadata|raw)$/;

/** Whether a refusal may still follow this event, with nothing of a reply before it. */
export const isPreamble = (event: StreamEvent): boolean =>
  typeof event === 'string' ? event.startsWith(':') : PREAMBLE.test(String(event.type));

/** The text of an error, which may be an `Error` that the AI SDK made. */
export function errorText(error: unknown): string {
  if (!(error instanceof Error)) return JSON.stringify(error) ?? '';
  return `${error.message} ${(error as { responseBody?: string }).responseBody ?? ''}`;
}

/** The text of the error that an event, or a whole reply with a status of 200, reports. */
export function errorIn(event: StreamEvent): string | undefined {
  // Gemini's is bare JSON, outside any event.
  if (typeof event === 'string') return /^\{\s*"error"/.test(event) ? event : undefined;
  const { error, response, type } = event;
  const found = error || (isObject(response) && response.error) || (type === 'error' && event);
  return found ? errorText(found) : undefined;
}
