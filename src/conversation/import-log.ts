import * as v from 'valibot';
import { ContextfoldError } from '../errors.ts';
import { FORMAT_NAMES } from '../formats/format.ts';
import { whole } from '../summaries/options.ts';
import type { ConversationEvent, EventBody } from './log/events.ts';
import type { Log } from './log/log.ts';
import { applyEvent, type State } from './log/state.ts';

const count = whole(0);
const id = v.string();
const json = v.looseObject({});
const pointer = v.nullable(v.object({ seq: count, id, end: count, lastId: count }));
const recalls = v.optional(v.array(v.object({ seq: count, index: count, id: count })));

/** What the state and the view are derived from. Other fields only inform. */
const FIELDS: Readonly<Record<EventBody['type'], v.ObjectEntries>> = {
  'conversation/create': { version: count, id },
  'conversation/format': { format: v.picklist(FORMAT_NAMES), settled: v.boolean() },
  'conversation/request': { fields: json, newPrefix: v.boolean() },
  message: {
    index: count,
    id: count,
    revision: v.string(),
    key: v.optional(v.string()),
    reuse: v.optional(v.object({ seq: count, held: count })),
    message: json,
  },
  'message/recall': { index: count, id: count, text: v.string(), quoted: v.array(count) },
  'message/pin': { index: count, pinned: v.boolean() },
  'history/rewind': { length: count, replacement: pointer, recalls },
  'turn/start': { id, until: count },
  'turn/end': { id },
  'lease/renew': { id, until: count },
  'compaction/start': { id, until: count, owner: json },
  'compaction/replace': {
    id,
    method: v.picklist(['summary', 'fold']),
    end: count,
    previous: pointer,
    previousRecalls: recalls,
    base: v.nullable(count),
    pinned: v.optional(v.array(count)),
    entries: v.array(v.union([count, v.object({ message: json, index: v.optional(count) })])),
  },
  'compaction/end': { id },
  'compaction/undo': { id, replacement: pointer, recalls },
};

const eventsSchema = v.array(
  v.variant(
    'type',
    Object.entries(FIELDS).map(([type, fields]) =>
      v.object({ ...fields, type: v.literal(type), seq: count, at: count }),
    ),
  ),
);

function follows(state: State, event: ConversationEvent): boolean {
  if (event.seq !== state.events || (event.type === 'conversation/create') !== (event.seq === 0)) return false;
  if (event.type === 'message') return event.index === state.length && event.id === state.stored;
  if (event.type === 'compaction/replace') return event.end <= state.length;
  return event.type !== 'history/rewind' || event.length <= state.length;
}

/** Copies a page of another store's log, which must go on from where this one ends. */
export async function importLog(log: Log, events: readonly ConversationEvent[]): Promise<void> {
  const { issues } = v.safeParse(eventsSchema, events, { abortEarly: true });
  if (issues) {
    throw new ContextfoldError('invalid_request', 'not an event of a log that this release reads', {
      path: v.getDotPath(issues[0]) ?? 'events',
    });
  }
  await log.update((state) => {
    let next = state;
    for (const event of events) {
      if (!follows(next, event)) {
        throw new ContextfoldError('conflict', `event ${event.seq} does not follow a log of ${next.events} events`);
      }
      next = applyEvent(next, event);
    }
    return events;
  });
}
