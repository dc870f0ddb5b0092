import { ContextfoldError } from '../../errors.ts';
import type { FormatName } from '../../formats/format.ts';
import {
  type ConversationEvent,
  type EventBody,
  FORMAT_VERSION,
  type Lease,
  type RecallRef,
  type ReplaceEvent,
  type ReplacementRef,
  type StartEvent,
} from './events.ts';

/**
 * What the log adds up to, without any message in it. It is stored with each write, so that no call replays the log.
 * It is part of the stored format.
 */
export interface State {
  readonly version: number;
  /** Tells a conversation from one that was made under the same name after a delete. */
  readonly id: string;
  readonly events: number;
  /** How many messages were ever appended, and how many of them the history holds. */
  readonly stored: number;
  readonly length: number;
  /** From each `[index, id]` on, the history's messages have consecutive ids. Only a rewind starts a new run. */
  readonly runs: readonly (readonly [index: number, id: number])[];
  readonly format: FormatName;
  /** Plain text reads the same in most formats, so the format is a guess until a message settles it. */
  readonly settled: boolean;
  /** The `seq` of the latest request fields, and of the latest that changed the prefix. */
  readonly request: number | null;
  readonly prefix: number;
  readonly pins: readonly number[];
  readonly replacement: ReplacementRef | null;
  /** The quotes that chat memory has added since that replacement. */
  readonly recalls?: readonly RecallRef[];
  readonly compaction: (StartEvent & { readonly seq: number; readonly at: number }) | null;
  readonly turn: Lease | null;
  /** The latest summary that was tried did not commit. */
  readonly summaryFailed: boolean;
  /** Since the last message the revision has changed, and not by `prepare`, so a reply may follow from an older one. */
  readonly overtaken?: boolean;
  /** The views that await a reply. They matter for minutes, so this is the one field that no event records. */
  readonly unanswered?: readonly Unanswered[];
}

/** A view that `prepare` handed out, by its id, and the time until which a reply to it is expected. */
export interface Unanswered {
  readonly view: string;
  readonly until: number;
}

export const NO_CONVERSATION: State = {
  version: FORMAT_VERSION,
  id: '',
  events: 0,
  stored: 0,
  length: 0,
  runs: [],
  format: 'openai-chat',
  settled: false,
  request: null,
  prefix: 0,
  pins: [],
  replacement: null,
  compaction: null,
  turn: null,
  summaryFailed: false,
};

export function checkVersion(version: unknown): void {
  if (version === FORMAT_VERSION) return;
  const message = `stored in format version ${Number(version)}, and this release reads version ${FORMAT_VERSION}`;
  throw new ContextfoldError('persistence', `the conversation is ${message}; upgrade Contextfold`);
}

/** The event that must come first, if it has not come yet. */
export function creation({ events }: State): EventBody[] {
  return events ? [] : [{ type: 'conversation/create', version: FORMAT_VERSION, id: crypto.randomUUID() }];
}

export function mustExist(state: State): State {
  if (state.events > 0) return state;
  throw new ContextfoldError('not_found', 'there is no such conversation; appending messages creates it');
}

/** The id of the message at `index`. Equal ids at one index mean equal histories up to it. */
export function messageId({ runs }: State, index: number): number {
  const [first, id] = runs.findLast(([start]) => start <= index) ?? [0, 0];
  return id + index - first;
}

/** The quotes of the view: those whose message no rewind has taken. */
export function recallsIn(state: State): RecallRef[] {
  return (state.recalls ?? []).filter(({ index, id }) => index < state.length && messageId(state, index) === id);
}

/** The shortest history that a compaction may stand in. No rewind leaves a summary holding the message to be answered. */
export function leastLength({
  method,
  end,
  historyLength = Number.POSITIVE_INFINITY,
}: Pick<ReplaceEvent, 'method' | 'end' | 'historyLength'>): number {
  return method === 'summary' ? Math.min(end + 1, historyLength) : end;
}

/** Names all that decides how the history is shown. Within one revision the view only ever grows at its end. */
export function revisionOf(state: State): string {
  return `${state.replacement?.seq ?? 0}.${state.prefix}`;
}

function renewed<Held extends Lease>(lease: Held | null, { id, until }: Lease): Held | null {
  return lease?.id === id ? { ...lease, until } : lease;
}

function changeFor(state: State, event: ConversationEvent): Partial<State> {
  switch (event.type) {
    case 'conversation/create':
      checkVersion(event.version);
      return { id: event.id };
    case 'conversation/format':
      return { format: event.format, settled: event.settled };
    case 'conversation/request':
      return { request: event.seq, ...(event.newPrefix && { prefix: event.seq, overtaken: state.length > 0 }) };
    case 'message': {
      const continues = messageId(state, event.index) === event.id;
      const runs = continues ? state.runs : [...state.runs, [event.index, event.id] as const];
      return { stored: event.id + 1, length: event.index + 1, runs, overtaken: false };
    }
    case 'message/recall':
      return { recalls: [...recallsIn(state), { seq: event.seq, index: event.index, id: event.id }] };
    case 'message/pin': {
      const others = state.pins.filter((index) => index !== event.index);
      return { pins: event.pinned ? [...others, event.index] : others };
    }
    case 'history/rewind': {
      const { length, replacement, recalls } = event;
      const runs = state.runs.filter(([start]) => start < length);
      return { length, replacement, recalls, runs, pins: state.pins.filter((index) => index < length) };
    }
    case 'turn/start':
      return { turn: { id: event.id, until: event.until, process: event.process, locked: event.locked } };
    case 'turn/end':
      return { turn: null };
    case 'lease/renew':
      return { turn: renewed(state.turn, event), compaction: renewed(state.compaction, event) };
    case 'compaction/start':
      return { compaction: event };
    case 'compaction/replace': {
      const replacement = { seq: event.seq, id: event.id, end: event.end, lastId: messageId(state, event.end - 1) };
      return { replacement, recalls: undefined, overtaken: state.compaction?.owner.kind !== 'turn' };
    }
    case 'compaction/end': {
      const wasSummary = state.compaction?.method === 'summary';
      return { compaction: null, summaryFailed: wasSummary ? event.code === 'summary' : state.summaryFailed };
    }
    case 'compaction/undo':
      return { replacement: event.replacement, recalls: event.recalls, overtaken: true };
  }
}

export function applyEvent(state: State, event: ConversationEvent): State {
  return { ...state, ...changeFor(state, event), events: event.seq + 1 };
}
