// A message as the page words it.
import type { Message, Part, Transcript } from '../../src/formats/format.ts';
import { printable } from './printable.ts';
import type { MessageView } from './protocol.ts';

const PREVIEW_LENGTH = 160;
/** A terminal's colour code, once it has been made printable. */
const COLOUR_CODE = /\^\[\[[\d;]*m/g;

export const withoutColours = (text: string): string => printable(text).replace(COLOUR_CODE, '');
const onOneLine = (text: string): string => withoutColours(text).replace(/\s+/g, ' ');

/** The form in which a search and a message are compared. Texts that look alike on the page are the same in it. */
export const searchable = (text: string): string => onOneLine(text).normalize('NFKC').toLowerCase();

function partText(part: Part): string {
  const media = (part.media ?? []).map(({ label }) => `[${label}]`);
  const label = part.kind === 'thinking' ? ['[thinking]'] : [];
  return [...label, part.text, ...media].filter(Boolean).join('\n') || `[${part.kind}]`;
}

export const messageText = (message: Message): string => message.parts.map(partText).join('\n\n');

/** In the AI SDK's UI format one message is read as several pieces. Reports and pins count whole messages. */
export function wholeMessages({ messages, split }: Transcript): readonly Message[] {
  if (!split) return messages;
  const pieces = Map.groupBy(messages, (_, piece) => split.origins[piece]);
  return split.originals.map((raw, index) => {
    const own = pieces.get(index) ?? [];
    return { raw, role: own[0]?.role ?? 'model', parts: own.flatMap(({ parts }) => parts) };
  });
}

export function speakerOf(message: Message, callOf: ReadonlyMap<Part, Part>): string {
  const results = message.role === 'model' ? [] : message.parts.filter((part) => part.kind === 'result');
  const tools = [...new Set(results.map((part) => callOf.get(part)?.tool ?? 'Tool'))];
  return tools.join(', ') || { system: 'System', user: 'User', model: 'Assistant' }[message.role];
}

export function viewOf(message: Message, callOf: ReadonlyMap<Part, Part>): MessageView {
  const spoken = message.parts.filter((part) => part.kind !== 'thinking');
  const opening = messageText(spoken.length > 0 ? { ...message, parts: spoken } : message).slice(0, 4 * PREVIEW_LENGTH);
  return {
    speaker: speakerOf(message, callOf),
    preview: onOneLine(opening).trim().slice(0, PREVIEW_LENGTH).toWellFormed(),
  };
}
