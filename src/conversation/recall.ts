import type { Api } from '../api.ts';
import type { Json } from '../formats/format.ts';
import { FORMATS } from '../formats/read.ts';
import type { RecallOptions } from '../options.ts';
import type { Recalled } from '../report.ts';
import { parseReference } from '../text/references.ts';
import type { Log } from './log/log.ts';
import type { State } from './log/state.ts';

/**
 * Recalls from a history that may be larger than memory. The stateless `recall` sees one batch at a time, with blank
 * messages in the places of the rest so that indices hold. A search then runs once more over each batch's best.
 */
export async function recallFrom(
  log: Log,
  api: Api,
  state: State,
  wanted: string,
  options: RecallOptions = {},
): Promise<Recalled> {
  const blank = FORMATS[state.format].textMessage('user', '');
  function within(messages: ReadonlyMap<number, Json>): Recalled {
    const history = Array.from({ length: state.length }, (_, index) => messages.get(index) ?? blank);
    return api.recall(history, wanted, { ...options, format: state.format });
  }

  async function* groups(from: number): AsyncGenerator<Map<number, Json>> {
    let index = from;
    for await (const batch of log.batches(state, from, state.length)) {
      yield new Map(batch.map(({ message }) => [index++, message]));
    }
  }

  const place = typeof wanted === 'string' ? parseReference(wanted.trim())?.first : undefined;
  if (place && !place.check) {
    const { value } = await groups(Math.min(place.message, state.length)).next();
    return within(value ?? new Map());
  }
  const best = new Map<number, Json>();
  for await (const group of groups(0)) {
    const recalled = within(group);
    if (group.size === state.length || (place && recalled.found)) return recalled;
    for (const { message } of recalled.passages) best.set(message, group.get(message) ?? blank);
  }
  return within(best);
}
