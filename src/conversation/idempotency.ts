// An idempotency key stands for its messages only while they are in the history. A rewind frees it for another use.
import { ContextfoldError } from '../errors.ts';
import type { Json } from '../formats/format.ts';
import type { MessageEvent } from './log/events.ts';
import { type Log, nextUseOfKey } from './log/log.ts';
import { messageId, type State } from './log/state.ts';

export interface KeyUse {
  /** How many of the messages, from the first, the history already ends with or holds. */
  readonly held: number;
  /** The index of the first message, once all are appended. */
  readonly index: number;
  /** The `seq` of the event that last used the key. */
  readonly previous?: number;
}

async function holds(log: Log, state: State, from: number, messages: readonly Json[]): Promise<boolean> {
  let position = 0;
  for await (const batch of log.batches(state, from, from + messages.length)) {
    if (batch.some(({ message }) => JSON.stringify(message) !== JSON.stringify(messages[position++]))) return false;
  }
  return true;
}

async function latestUse(log: Log, state: State, key: string): Promise<number | undefined> {
  let latest: number | undefined;
  for (let seq = await log.findKey(key); seq !== undefined; seq = await log.findKey(nextUseOfKey(state, seq))) {
    latest = seq;
  }
  return latest;
}

/** What is left to do for an append of `messages` with `key`. */
export async function checkKey(log: Log, state: State, key: string, messages: readonly Json[]): Promise<KeyUse> {
  const previous = await latestUse(log, state, key);
  const anew = { held: 0, index: state.length, previous };
  if (previous === undefined) return anew;
  const { id, index: stored, count = 0, reuse } = await log.event<MessageEvent>(previous);
  const last = stored + count - 1;
  const index = stored - (reuse?.held ?? 0);
  if (last < state.length && messageId(state, last) === id + count - 1) {
    const isSame = last + 1 - index === messages.length && (await holds(log, state, index, messages));
    if (isSame) return { held: messages.length, index };
    throw new ContextfoldError('conflict', 'was already used for other messages', { path: 'key' });
  }
  // A rewind into the middle of the batch left its first messages, which are not added a second time.
  const held = state.length - index;
  const isPartlyHeld = held > 0 && held < messages.length && (await holds(log, state, index, messages.slice(0, held)));
  return isPartlyHeld ? { held, index, previous } : anew;
}
