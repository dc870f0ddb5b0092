import type { Json } from '../formats/format.ts';
import { later, timeFrom } from './times.ts';

/** Where in a log a message came from. */
export interface Source {
  /** The row at which it starts. */
  readonly row: Json;
  /** When its last piece was written, in milliseconds since 1970. */
  readonly time: number | undefined;
}

export const sourceAt = (row: Json, stamp = row.timestamp): Source => ({ row, time: timeFrom(stamp) });

/** An agent's log, turned into a request. */
export interface Log {
  readonly body: Json;
  /** One for each message. */
  readonly sources: readonly Source[];
  /** Set if the log shows how long its requests asked the provider to cache them. */
  readonly cacheLifetime?: 'short' | 'long';
  /** What the user should know about the way it was read. */
  readonly notes: readonly string[];
}

export const counted = (count: number, label: string): string[] => (count > 0 ? [`${label}: ${count}.`] : []);

/** In a log whose rows name their parents, the rows that lead to the last one, in the order of the file. */
export function lastBranch(rows: readonly Json[], idKey: string, parentKey: string): Json[] {
  const indexOf = new Map(rows.map((row, index) => [row[idKey], index]));
  const ids = new Set<unknown>();
  for (let index = rows.length - 1; index >= 0; ) {
    ids.add(rows[index][idKey]);
    const parent = rows[index][parentKey];
    if (parent === null) break;
    // Where the parent was never written, the order of the file stands in.
    index = Math.min(indexOf.get(parent) ?? index, index - 1);
  }
  return rows.filter((row) => ids.has(row[idKey]));
}

/** What one row adds to the conversation: content blocks or parts, from one side. */
export interface Entry extends Source {
  readonly role: string;
  readonly items: readonly Json[];
}

/** Joins neighbouring entries of one side, so that the results of parallel calls are one message. */
export function joined(entries: readonly Entry[]): Entry[] {
  const messages: (Entry & { items: Json[]; time: Source['time'] })[] = [];
  for (const entry of entries.filter(({ items }) => items.length > 0)) {
    if (messages.at(-1)?.role !== entry.role) messages.push({ ...entry, items: [] });
    const message = messages[messages.length - 1];
    for (const item of entry.items) message.items.push(item);
    message.time = later(message.time, entry.time);
  }
  return messages;
}

/** Entries of Gemini parts as a `generateContent` request. */
export function geminiLog(entries: readonly Entry[], model: unknown, notes: readonly string[]): Log {
  const messages = joined(entries);
  const contents = messages.map(({ role, items }) => ({ role, parts: items }));
  return {
    body: { ...(typeof model === 'string' && { model }), contents },
    sources: messages,
    notes,
  };
}
