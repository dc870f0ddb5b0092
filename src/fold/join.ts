// When an exchange leaves, text that stood beside its results may be left straight after another user message. Some
// providers refuse two in a row, so where the input never had that, the two are sent as one.
import type { Format, Json } from '../formats/format.ts';
import { blocksOf } from '../history/window.ts';
import type { Job } from './job.ts';
import type { FoldState } from './state.ts';

const fieldOf = (message: Json): string => ('parts' in message ? 'parts' : 'content');
const hasList = (message: Json): boolean => Array.isArray(message[fieldOf(message)]);

/** The messages that have to be joined to the one before them. */
export function joinedMessages({ transcript: { messages, split } }: Job, state: FoldState): Set<number> {
  const joined = new Set<number>();
  let previous: Json | undefined;
  for (const message of state.alternates && !split ? new Set(blocksOf(state).map((block) => block.message)) : []) {
    const { raw } = messages[message];
    if (raw.role === 'user' && previous?.role === 'user' && (hasList(raw) || hasList(previous))) joined.add(message);
    previous = raw;
  }
  return joined;
}

/** One message with the parts of both. */
export function join(first: Json, second: Json, format: Format): Json {
  const field = fieldOf(first);
  const partsOf = (message: Json): unknown[] =>
    (hasList(message) ? message : format.appendText({ ...message, [field]: [] }, String(message[field])))[
      field
    ] as unknown[];
  return { ...second, ...first, [field]: [...partsOf(first), ...partsOf(second)] };
}
