// Builds the requests whose messages are lists of blocks: Anthropic's and Gemini's.
import type { Json } from '../../formats/format.ts';
import { type Log, modelField, type Source } from './log.ts';
import { later } from './times.ts';

/** What one row adds to the conversation: content blocks or parts, from one side. */
export interface Entry extends Source {
  readonly role: string;
  readonly items: readonly Json[];
  /** It is a message of its own, even if the one before it is from the same side. */
  readonly standsAlone?: boolean;
}

type Request = Pick<Log, 'body' | 'sources'>;

/** Joins neighbouring entries of one side, so that the results of parallel calls are one message. */
function joined(entries: readonly Entry[]): Entry[] {
  const messages: (Entry & { items: Json[]; time: Source['time'] })[] = [];
  for (const entry of entries.filter(({ items }) => items.length > 0)) {
    if (entry.standsAlone || messages.at(-1)?.role !== entry.role) messages.push({ ...entry, items: [] });
    const message = messages[messages.length - 1];
    for (const item of entry.items) message.items.push(item);
    message.time = later(message.time, entry.time);
  }
  return messages;
}

/** Entries of Gemini parts as a `generateContent` request. */
export function geminiRequest(entries: readonly Entry[], model: unknown): Request {
  const sources = joined(entries);
  const contents = sources.map(({ role, items }) => ({ role, parts: items }));
  return { body: { ...modelField(model), contents }, sources };
}

/** Entries of Anthropic blocks as a Messages request. */
export function messagesRequest(entries: readonly Entry[], model: unknown): Request {
  const sources = joined(entries);
  const messages = sources.map(({ role, items }) => ({ role, content: items }));
  return { body: { ...modelField(model), messages }, sources };
}

/** A text block, or none if there is no text, since the API refuses a blank one. */
export const textBlocks = (text: unknown): Json[] =>
  typeof text === 'string' && text.trim() ? [{ type: 'text', text }] : [];

export const resultBlock = (id: unknown, content: readonly Json[], failed: boolean): Json => ({
  type: 'tool_result',
  tool_use_id: id,
  content,
  ...(failed && { is_error: true }),
});
