// A caller is known by their first key, so that what they stored stays theirs when the key is replaced.
import { ContextfoldError } from '../errors.ts';
import { listOf } from './env.ts';

function badHistory(why: string): ContextfoldError {
  const form = "list each holder's keys from oldest to newest with spaces between them, and put commas between holders";
  return new ContextfoldError('not_configured', `CONTEXTFOLD_KEY_HISTORY ${why}; ${form}`);
}

/** For each key that took the place of another, that other key. */
function predecessors(history: string): Map<string, string> {
  const replaced = new Map<string, string>();
  for (const keys of history.split(/[,\r\n]/).map((holder) => listOf(holder))) {
    if (keys.length === 1) throw badHistory('has a key on its own');
    for (const [position, key] of keys.slice(1).entries()) {
      const earlier = keys[position];
      if ((replaced.get(key) ?? earlier) !== earlier) throw badHistory('has one key replacing two');
      replaced.set(key, earlier);
    }
  }
  return replaced;
}

/** The first key of whoever holds `key` now, by the setting `CONTEXTFOLD_KEY_HISTORY`. */
export function firstKey(key: string, history = ''): string {
  const replaced = predecessors(history);
  const seen = new Set<string>();
  let first = key;
  while (replaced.has(first)) {
    if (seen.has(first)) throw badHistory('has a key that replaces itself');
    seen.add(first);
    first = replaced.get(first) as string;
  }
  return first;
}
