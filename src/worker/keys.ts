// The keys that the settings accept, and whose they are.
import { sha256 } from 'hono/utils/crypto';
import { ContextfoldError } from '../errors.ts';
import { type Env, listOf, pairsOf } from './env.ts';
import { firstKey } from './key-history.ts';

export interface Key {
  readonly key: string;
  readonly name?: string;
  readonly isOperator?: boolean;
}

export const digest = async (text: string): Promise<string> => (await sha256(text)) as string;

/** The named keys come first, so that a key which is in both settings has its name. */
export function keysOf(env: Env = {}): Key[] {
  const named = pairsOf(env.CONTEXTFOLD_NAMED_KEYS, 'CONTEXTFOLD_NAMED_KEYS', 'NAME=KEY');
  if (new Set(named.map(([, key]) => key)).size < named.length) {
    throw new ContextfoldError('not_configured', 'one key is listed twice', { path: 'CONTEXTFOLD_NAMED_KEYS' });
  }
  const operators = listOf(env.CONTEXTFOLD_OPERATORS);
  return [
    ...named.map(([name, key]) => ({ key, name, isOperator: operators.includes(name) })),
    ...listOf(env.CONTEXTFOLD_KEYS).map((key) => ({ key })),
  ];
}

/** For start-up. A request is not refused for an operator who has no key, or revoking that key would stop everyone. */
export function checkKeys(env: Env): void {
  const names = keysOf(env).map(({ name }) => name);
  if (listOf(env.CONTEXTFOLD_OPERATORS).every((operator) => names.includes(operator))) return;
  const message = 'it lists a name that no key in CONTEXTFOLD_NAMED_KEYS has';
  throw new ContextfoldError('not_configured', message, { path: 'CONTEXTFOLD_OPERATORS' });
}

/** The name of each caller whose key is accepted, by the id that their data is filed under. */
export async function callersOf(env: Env): Promise<Map<string, string>> {
  const callers = new Map<string, string>();
  for (const { key, name } of keysOf(env)) {
    const id = await digest(firstKey(key, env.CONTEXTFOLD_KEY_HISTORY));
    if (!callers.has(id)) callers.set(id, name ?? `unnamed ${id.slice(0, 6)}`);
  }
  return callers;
}
