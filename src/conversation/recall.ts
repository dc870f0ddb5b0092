// Recall from a history that may be larger than memory. The stateless `recall` sees one batch at a time, with blank
// messages in the places of the rest, so that indices hold.

import type { Api } from '../api.ts';
import type { Json } from '../formats/format.ts';
import { FORMATS } from '../formats/read.ts';
import type { RecallOptions } from '../options.ts';
import { referencesIn } from '../recall/query.ts';
import type { Recalled } from '../report.ts';
import { continuedUnder } from '../text/markers.ts';
import { parseReference } from '../text/references.ts';
import type { Log } from './log/log.ts';
import type { State } from './log/state.ts';

type Batch = ReadonlyMap<number, Json>;

async function* batchesFrom(log: Log, state: State, from: number): AsyncGenerator<Batch> {
  let index = from;
  for await (const batch of log.batches(state, from, state.length)) {
    yield new Map(batch.map(({ message }) => [index++, message]));
  }
}

/** A result that ends by pointing to `next`, in the place of wherever it pointed before. */
function continuedAt(recalled: Recalled, next: string): Recalled {
  const shown = recalled.next ? recalled.text.slice(0, recalled.text.lastIndexOf('\n')) : recalled.text;
  return { ...recalled, text: continuedUnder(shown, next), next };
}

export async function recallFrom(
  log: Log,
  api: Api,
  state: State,
  wanted: string,
  options: RecallOptions = {},
): Promise<Recalled> {
  const blank = FORMATS[state.format].textMessage('user', '');
  function within(batch: Batch, what = wanted): Recalled {
    const history = Array.from({ length: state.length }, (_, index) => batch.get(index) ?? blank);
    return api.recall(history, what, { ...options, format: state.format });
  }

  const [named = '', ...others] = referencesIn(String(wanted));
  const reference = others.length ? undefined : parseReference(named);
  // A reference without a check is a place in the history. One with a check is searched for.
  if (reference && !reference.first.check) {
    const first = reference.first.message;
    const last = Math.min(reference.last ?? first, state.length - 1);
    const { value: batch = new Map() } = await batchesFrom(log, state, Math.min(first, state.length)).next();
    const unread = first + batch.size;
    if (unread > last) return within(batch);
    const start = within(batch, `m${first}-m${unread - 1}@${reference.offset}`);
    return continuedAt(start, start.next?.replace(/^[^@]*/, `m${first}-m${last}`) ?? `m${unread}-m${last}`);
  }

  // A search runs once more, over the best of each batch.
  const best = new Map<number, Json>();
  for await (const batch of batchesFrom(log, state, 0)) {
    const recalled = within(batch);
    if (batch.size === state.length || (reference && recalled.found)) return recalled;
    for (const { message } of recalled.passages) best.set(message, batch.get(message) ?? blank);
  }
  return within(best);
}
