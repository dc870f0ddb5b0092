// `claude --bg`, `/bg` and the agent view start sessions that outlive the command, and go on using its base URL.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { outputOf } from '../ask.ts';
import type { Program } from '../client.ts';
import { homeOf } from './settings.ts';

export interface Session {
  readonly id: string;
  readonly kind: string;
  readonly startedAt: number;
  readonly state?: string;
  readonly pid?: number;
}

const POLL_MS = 2000;
/** A new session is listed before it has a process, and gets this long to start one. */
const START_MS = 60_000;

/** The background sessions that were started since a time, whether they run or not. */
export async function sessionsSince(program: Program, time: number): Promise<Session[]> {
  if (!existsSync(join(homeOf(program.env), 'jobs'))) return [];
  const listed = await outputOf<Session[]>({ ...program, args: ['agents', '--json', '--all'] });
  return (Array.isArray(listed) ? listed : []).filter(
    ({ kind, startedAt }) => kind === 'background' && startedAt >= time,
  );
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export const isRunning = ({ pid, state, startedAt }: Session): boolean =>
  pid === undefined ? state === 'working' && Date.now() < startedAt + START_MS : isAlive(pid);

/** Settles when none of the sessions has a process any more. One that starts again after that does without the proxy. */
export async function allEnded(program: Program, sessions: readonly Session[]): Promise<void> {
  const ids = new Set(sessions.map(({ id }) => id));
  let known = sessions;
  while (known.some(isRunning)) {
    do await sleep(POLL_MS);
    while (known.some(({ pid }) => pid !== undefined && isAlive(pid)));
    known = (await sessionsSince(program, 0)).filter(({ id }) => ids.has(id));
  }
}
