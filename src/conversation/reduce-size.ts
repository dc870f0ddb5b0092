// A view can be far too large in bytes while it is well within its budget of tokens: a screenshot is a million
// characters and about a thousand tokens. Such a view is made smaller as it is read, so it is never in memory whole.
import { excerpt } from '../excerpts/excerpt.ts';
import type { Format, Json, Message, PartChange } from '../formats/format.ts';
import { mediaNames } from '../passes/old-media.ts';
import { citation, MARKER_OPENING } from '../text/markers.ts';

/** A result of more characters than the first is cut to an excerpt of about the second. */
const LONG_RESULT = 8000;
const EXCERPT_LENGTH = 2000;

/**
 * A message from the caller's side without its media and with its long results excerpted, each change marked. It gives
 * nothing if there is nothing to take out. `index` is the message's place in the history.
 */
export function withoutBulk(message: Message, index: number, format: Format): Json | undefined {
  if (message.role !== 'user') return undefined;
  const changes = message.parts.flatMap((part): PartChange | [] => {
    const isLong = part.kind === 'result' && part.text.length > LONG_RESULT;
    const hasMedia = Boolean(part.media?.length) && (part.kind === 'result' || part.kind === 'media');
    if (part.fixed || !(isLong || hasMedia)) return [];
    const omitted = [isLong && 'some text', hasMedia && mediaNames(part)].filter(Boolean).join(' and ');
    const kept = isLong ? excerpt(part.text, EXCERPT_LENGTH, part.failed) : part.kind === 'result' ? part.text : '';
    const marker = `${MARKER_OPENING}${omitted} omitted; ${citation(`m${index}`, false)}]`;
    return { part, text: kept ? `${kept}\n${marker}` : marker, dropMedia: true };
  });
  return changes.length ? format.rewrite(message, changes) : undefined;
}
