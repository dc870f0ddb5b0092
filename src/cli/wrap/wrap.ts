import { Console } from 'node:console';
import { appendFileSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join, parse } from 'node:path';
import { Writable } from 'node:stream';
import { configuredOptions, type ProxyOptions } from '../../worker/proxy-options.ts';
import { EXIT, type Values } from '../command.ts';
import { usageError } from '../flags.ts';
import { tell } from '../io.ts';
import { noProxy } from '../server/listen.ts';
import { settingsFrom, stateDirectory } from '../server/settings.ts';
import { claudeCode } from './claude-code.ts';
import type { Client } from './client.ts';
import { codex } from './codex.ts';
import { geminiCli, opencode, pi, qwenCode } from './hooked-clients.ts';
import { startProxy } from './proxy.ts';
import { run } from './run.ts';
import { savingsLine } from './savings.ts';

/** By the name of the program. */
const CLIENTS = new Map<string, Client>(
  Object.entries({ claude: claudeCode, codex, opencode, pi, gemini: geminiCli, qwen: qwenCode }),
);

/** The terminal is the client's, so whatever the server would print goes to the log file, or nowhere. */
function divertConsole(file: string | undefined): void {
  const log = file === undefined ? undefined : openSync(file, 'a');
  const write = (chunk: Buffer, _: string, done: () => void): void => {
    if (log !== undefined) appendFileSync(log, chunk);
    done();
  };
  globalThis.console = new Console(new Writable({ write }));
}

function opening({ title }: Client, { observe, summarise }: ProxyOptions): string {
  if (observe) return `observing ${title}. Its requests go out unchanged.`;
  return summarise
    ? `compacting ${title}'s requests. Its own summaries stop, so summarise is on: your model writes one at each cut (--no-summarise turns that off).`
    : `compacting ${title}'s requests, with no summaries.`;
}

/** Runs `command`, a client's name or the path of its program, behind the proxy. Resolves to the client's exit code. */
export async function wrap(command: string, args: readonly string[], values: Values): Promise<number> {
  const client = CLIENTS.get(parse(command).name);
  if (!client)
    throw usageError(`"${command}" is not a client that can be wrapped; use ${[...CLIENTS.keys()].join(', ')}`);
  const settings = settingsFrom(values.noSummarise ? { ...values, summarise: false } : values, { summarise: true });
  const options = configuredOptions(settings);
  divertConsole(values.log as string | undefined);

  const proxy = await startProxy(settings.CONTEXTFOLD_PROXY_OPTIONS, stateDirectory(values));
  const scratch = mkdtempSync(join(tmpdir(), 'contextfold-'));
  let outcome: number | NodeJS.Signals;
  try {
    const launch = client.launch({ args, env: process.env, scratch, route: proxy.route });
    const direct = noProxy(process.env);
    const env = { ...process.env, NO_PROXY: direct, no_proxy: direct, ...launch.env };
    tell(`contextfold: ${opening(client, options)}`);
    outcome = await run(command, { args: launch.args, env });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    tell(`contextfold: ${command} was not found; install ${client.title}, or give the path of its program`);
    return EXIT.noSuchProgram;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
    await proxy.close();
  }

  const figures = proxy.figures();
  const unused = `no request came through the proxy. ${client.bypass}`;
  tell(`contextfold: ${figures.requests > 0 ? savingsLine(figures, Boolean(options.observe)) : unused}`);
  if (typeof outcome === 'number') return outcome;
  // Ending by the same signal tells a shell to stop its script too.
  process.kill(process.pid, outcome);
  return 128 + constants.signals[outcome];
}
