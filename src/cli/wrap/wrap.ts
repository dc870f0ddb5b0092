import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { constants } from 'node:os';
import { EXIT, type Values } from '../command.ts';
import { tell } from '../io.ts';
import { packageFile } from '../package-file.ts';
import { settingsFrom, stateDirectory } from '../server/settings.ts';
import { clientFor } from './clients.ts';
import type { Failure, Order, Start } from './host.ts';
import { run } from './run.ts';

const HOST_FAILED: Failure = { failure: "the proxy's process ended early; --log FILE records why" };

const say = (line: string): unknown => tell(`contextfold: ${line}`);

/** The terminal is the client's, so whatever the proxy prints goes to the log file, or nowhere. */
function startHost(logFile: string | undefined): ChildProcess {
  const log = logFile === undefined ? 'ignore' : openSync(logFile, 'a');
  const script = packageFile('dist/cli/wrap/host.js');
  return spawn(process.execPath, [script], { stdio: ['ignore', log, log, 'ipc'], detached: true, windowsHide: true });
}

/** Gives nothing if the host has ended. */
async function ask<Answer>(host: ChildProcess, message: Order | 'ended'): Promise<Answer | undefined> {
  if (!host.connected) return undefined;
  host.send(message, () => {});
  const [answer] = await Promise.race([once(host, 'message'), once(host, 'disconnect')]);
  return answer;
}

/** Runs `command`, a client's name or the path of its program, behind the proxy. Resolves to the client's exit code. */
export async function wrap(command: string, args: readonly string[], values: Values): Promise<number> {
  const { title } = clientFor(command);
  const all = settingsFrom(values.noSummarise ? { ...values, summarise: false } : values, { summarise: true });
  // The other settings are a server's: its keys, its upstreams and the pages that may call it.
  const { CONTEXTFOLD_PROXY_OPTIONS, CONTEXTFOLD_MODEL_ALIASES } = all;
  const settings = { CONTEXTFOLD_PROXY_OPTIONS, CONTEXTFOLD_MODEL_ALIASES };
  const order = { command, args, settings, state: stateDirectory(values) };
  function notFound(): number {
    say(`${command} was not found; install ${title}, or give the path of its program`);
    return EXIT.noSuchProgram;
  }

  const host = startHost(values.log as string | undefined);
  let outcome: number | NodeJS.Signals;
  try {
    const start = (await ask<Start | Failure>(host, order)) ?? HOST_FAILED;
    if ('failure' in start) {
      if (start.isMissing) return notFound();
      say(start.failure);
      return EXIT.badInput;
    }
    for (const line of start.lines) say(line);
    outcome = await run(command, start.launch);
    const last = (await ask<string | Failure>(host, 'ended')) ?? HOST_FAILED;
    say(typeof last === 'string' ? last : last.failure);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    return notFound();
  } finally {
    if (host.connected) host.disconnect();
    host.unref();
  }

  if (typeof outcome === 'number') return outcome;
  // Ending by the same signal tells a shell to stop its script too.
  process.kill(process.pid, outcome);
  return 128 + constants.signals[outcome];
}
