import { once } from 'node:events';
import { join } from 'node:path';
import type { Env } from '../../worker/env.ts';
import { keysOf } from '../../worker/keys.ts';
import { isLoopback } from '../../worker/local-access.ts';
import { EXIT, type Values } from '../command.ts';
import { usageError } from '../flags.ts';
import { print } from '../io.ts';
import { localApp } from './app.ts';
import { conversationsIn } from './conversations.ts';
import { asInUrl, listen } from './listen.ts';
import { settingsFrom, stateDirectory } from './settings.ts';
import { rememberingIn } from './state-files.ts';
import { statsIn } from './stats-files.ts';

function checkedHost(given: string | undefined, settings: Env): string | undefined {
  const host = given?.trim().replace(/^\[(.*)\]$/, '$1');
  if (host === '') throw usageError('--host: expected an address, such as 0.0.0.0');
  if (host === undefined || isLoopback(asInUrl(host)) || keysOf(settings).length > 0) return host;
  throw usageError(
    `--host: other machines could reach ${host}, so set CONTEXTFOLD_NAMED_KEYS or CONTEXTFOLD_KEYS first`,
  );
}

/** Serves until the process is told to stop. */
export async function serve(port: number, values: Values): Promise<number> {
  const settings = settingsFrom(values);
  const host = checkedHost(values.host as string | undefined, settings);
  const state = stateDirectory(values);
  const app = localApp({ stats: statsIn(join(state, 'stats')), log: print, ...rememberingIn(state) });
  const env = { ...settings, CONVERSATIONS: conversationsIn(join(state, 'conversations'), settings) };
  const server = await listen((request) => app.fetch(request, env), port, host);
  const stopped = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
  print(`Contextfold is ready on ${server.url}
  Proxy  ${server.url}/anthropic, /openai and /gemini, with ${env.CONTEXTFOLD_PROXY_OPTIONS}
  Stats  ${server.url}/stats/
  Data   ${state}`);
  await stopped;
  await server.close();
  return EXIT.ok;
}
