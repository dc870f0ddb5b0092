// A client that drops its oldest messages starts a new record each time. What must outlast that is also noted here, in
// this process, and is found again by the messages that one request shares with the next. It may quote nothing.
import type { Message } from '../formats/format.ts';
import { digestOf } from './history-hashes.ts';
import { Recent } from './recent.ts';
import { RECORD_LIFETIME_MS } from './store.ts';

const MOST_MESSAGES = 100_000;
/** A note is looked for at so many of the model's latest turns. */
const REACH = 4;

interface Note<Value> {
  readonly value: Value;
  readonly count: number;
  readonly digests: ReadonlySet<string>;
  readonly length: number;
}

export interface Overlap<Value> {
  readonly value: Value;
  /** How many messages have been dropped since the note was made. */
  readonly dropped: number;
}

/** The size of the messages' text and files. System text is left out. */
export const lengthOf = (messages: readonly Message[]): number =>
  messages
    .flatMap(({ role, parts }) => (role === 'system' ? [] : parts))
    .reduce((sum, { text, media = [] }) => media.reduce((all, { bytes = 0 }) => all + bytes, sum + text.length), 0);

/** The numbers of messages at which the model's latest turns end, latest first. */
function turnEnds(messages: readonly Message[]): number[] {
  const ends: number[] = [];
  for (let count = messages.length; count > 0 && ends.length < REACH; count--)
    if (messages[count - 1].role === 'model' && messages[count]?.role !== 'model') ends.push(count);
  return ends;
}

const keyOf = (scope: string, messages: readonly Message[], count: number): string =>
  `${scope} ${messages.slice(Math.max(0, count - 2), count).map(digestOf)}`;

export class Overlaps<Value> {
  readonly #notes = new Recent<Note<Value>>(MOST_MESSAGES, RECORD_LIFETIME_MS);

  /** Notes a value for the history up to the end of the model's last turn. */
  note(scope: string, messages: readonly Message[], value: Value): void {
    const [count] = turnEnds(messages);
    if (!count) return;
    const settled = messages.slice(0, count);
    const note = { value, count, digests: new Set(settled.map(digestOf)), length: lengthOf(settled) };
    this.#notes.set(keyOf(scope, messages, count), note, count);
  }

  /** The latest note of a history that these messages go on from: they open with one of its own, and hold most of it. */
  find(scope: string, messages: readonly Message[]): Overlap<Value> | undefined {
    for (const count of turnEnds(messages)) {
      const note = this.#notes.get(keyOf(scope, messages, count));
      if (!note) continue;
      const said = messages.slice(0, count).filter(({ role }) => role !== 'system');
      const shared = said.filter((message) => note.digests.has(digestOf(message)));
      if (shared[0] === said[0] && 2 * lengthOf(shared) > note.length)
        return { value: note.value, dropped: note.count - count };
    }
    return undefined;
  }
}
