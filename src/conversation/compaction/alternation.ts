// Some providers refuse two user messages in a row, or a user's message after a tool's. Where leaving messages out, or
// putting a note in, would make such a pair, a short message from the other side goes between the two.
import type { Json, Message, Transcript } from '../../formats/format.ts';
import { interjection } from '../../summaries/request.ts';
import type { Entry } from '../log/events.ts';

const BETWEEN = '[Some messages are left out here.]';

/** A message that stays. `index` is its place in the history, or -1 for a note. */
export interface Staying extends Pick<Message, 'role'> {
  readonly entry: Entry;
  readonly index: number;
}

/** The entries for these messages, and the messages that were added among them. */
export function alternating(staying: readonly Staying[], transcript: Transcript): { entries: Entry[]; added: Json[] } {
  const entries: Entry[] = [];
  const added: Json[] = [];
  let previous: Staying | undefined;
  let isAfterGap = false;
  for (const [position, message] of staying.entries()) {
    const before = staying[position - 1]?.index ?? -1;
    isAfterGap ||= message.index < 0 || before < 0 || message.index > before + 1;
    if (message.role !== 'system') {
      if (isAfterGap && previous?.role === message.role) {
        added.push(interjection(transcript, message.role === 'user' ? 'model' : 'user', BETWEEN));
        entries.push({ message: added[added.length - 1] });
      }
      [previous, isAfterGap] = [message, false];
    }
    entries.push(message.entry);
  }
  return { entries, added };
}

/** The most that one such message adds, as a message to count. */
export const sampleInterjection = (transcript: Transcript): Json => interjection(transcript, 'model', BETWEEN);
