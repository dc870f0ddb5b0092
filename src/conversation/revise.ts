// Undo, rewind and pins. Each appends one event, and takes nothing out of the log.
import { ContextfoldError } from '../errors.ts';
import type { ReplaceEvent, Restored } from './log/events.ts';
import type { Log } from './log/log.ts';
import { leastLength, messageId, mustExist, type State } from './log/state.ts';

function beyondHistory(path: string, { length }: State): ContextfoldError {
  return new ContextfoldError('invalid_option', `is past the end of a history of ${length} messages`, { path });
}

/**
 * The latest compaction, from `latest` back, that stands only for messages among the history's first `length`.
 * One that stands for a message that was rewound would bring it back.
 */
async function stillValid(log: Log, state: State, latest: Restored, length: number): Promise<Restored> {
  let { replacement, recalls } = latest;
  while (replacement) {
    const event = await log.event<ReplaceEvent>(replacement.seq);
    const isIntact = messageId(state, replacement.end - 1) === replacement.lastId;
    if (isIntact && length >= leastLength(event)) break;
    [replacement, recalls] = [event.previous, event.previousRecalls];
  }
  return { replacement, recalls };
}

export function undo(log: Log): Promise<State> {
  return log.update(async (state) => {
    const { replacement } = mustExist(state);
    if (!replacement) throw new ContextfoldError('conflict', 'there is no compaction to undo');
    const { previous, previousRecalls } = await log.event<ReplaceEvent>(replacement.seq);
    const restored = await stillValid(log, state, { replacement: previous, recalls: previousRecalls }, state.length);
    return [{ type: 'compaction/undo', id: replacement.id, ...restored }];
  });
}

export function rewind(log: Log, length: number): Promise<State> {
  return log.update(async (state) => {
    if (length > mustExist(state).length) throw beyondHistory('length', state);
    if (length === state.length) return [];
    return [{ type: 'history/rewind', length, ...(await stillValid(log, state, state, length)) }];
  });
}

export function setPin(log: Log, index: number, pinned: boolean): Promise<State> {
  return log.update((state) => {
    if (index >= mustExist(state).length) throw beyondHistory('index', state);
    return state.pins.includes(index) === pinned ? [] : [{ type: 'message/pin', index, pinned }];
  });
}
