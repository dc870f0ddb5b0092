import type { Transcript } from '../formats/format.ts';

/** A recording ends on the model's last reply, which was never sent back. This is the last request that was sent. */
export function withoutClosingReply({ messages, withMessages }: Transcript): unknown {
  const sent = messages.slice(0, messages.findLastIndex(({ role }) => role !== 'model') + 1);
  return withMessages(sent.map(({ raw }) => raw));
}
