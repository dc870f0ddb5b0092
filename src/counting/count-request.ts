import type { PartKind, Transcript } from '../formats/format.ts';
import type { RequestCount, TokenBreakdown } from '../report.ts';
import { type Counter, countHead, FRAME_TOKENS, firstRead, isExact } from './counter.ts';

const COLUMNS: Readonly<Record<PartKind, keyof TokenBreakdown>> = {
  system: 'system',
  user: 'user',
  assistant: 'assistant',
  thinking: 'thinking',
  call: 'arguments',
  result: 'results',
  media: 'media',
  other: 'other',
};

export function countTranscript(
  transcript: Transcript,
  counter: Counter,
  head = countHead(transcript, counter),
): RequestCount {
  const { system, tools } = head;
  const messages = transcript.messages.slice(firstRead(transcript));
  const other = FRAME_TOKENS * (messages.length + 1);
  const breakdown = { system, tools, user: 0, assistant: 0, thinking: 0, arguments: 0, results: 0, media: 0, other };
  for (const part of messages.flatMap((message) => message.parts)) {
    breakdown[COLUMNS[part.kind]] += counter.text(part.text) + counter.extra(part);
    breakdown.media += counter.media(part.media);
  }
  return {
    format: transcript.format.name,
    messages: (transcript.split?.originals ?? transcript.messages).length,
    total: Object.values(breakdown).reduce((sum, tokens) => sum + tokens, 0),
    exact: isExact(transcript, counter),
    breakdown,
  };
}

/** Tools and system text, whether the format holds that text in a field or in its first messages. */
export function countFixedPart(
  transcript: Transcript,
  counter: Counter,
  head = countHead(transcript, counter),
): number {
  const { messages } = transcript;
  // The system messages before a provider's summary are in the head already.
  const end = firstRead(transcript) ? 0 : messages.findIndex((message) => message.role !== 'system');
  return countTranscript({ ...transcript, messages: end < 0 ? messages : messages.slice(0, end) }, counter, head).total;
}
