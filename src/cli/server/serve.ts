import { once } from 'node:events';
import { join } from 'node:path';
import { EXIT, type Values } from '../command.ts';
import { print } from '../io.ts';
import { localApp } from './app.ts';
import { conversationsIn } from './conversations.ts';
import { listen } from './listen.ts';
import { settingsFrom, stateDirectory } from './settings.ts';
import { statsIn } from './stats-files.ts';

/** Serves until the process is told to stop. */
export async function serve(port: number, values: Values): Promise<number> {
  const settings = settingsFrom(values);
  const state = stateDirectory(values);
  const app = localApp({ stats: statsIn(join(state, 'stats')), log: print });
  const env = { ...settings, CONVERSATIONS: conversationsIn(join(state, 'conversations'), settings) };
  const server = await listen((request) => app.fetch(request, env), port);
  const stopped = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
  print(`Contextfold is ready on ${server.url}
  Proxy  ${server.url}/anthropic, /openai and /gemini, with ${env.CONTEXTFOLD_PROXY_OPTIONS}
  Stats  ${server.url}/stats/
  Data   ${state}`);
  await stopped;
  await server.close();
  return EXIT.ok;
}
