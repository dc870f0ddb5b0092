import { once } from 'node:events';
import { isatty } from 'node:tty';
import spawn from 'cross-spawn';
import type { Launch } from './client.ts';

/** A terminal sends these to the client itself. Passing them on too would turn one Ctrl-C into two. */
const FROM_KEYBOARD: readonly NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
const SIGNALS: readonly NodeJS.Signals[] = [...FROM_KEYBOARD, 'SIGTERM', 'SIGHUP'];

/** Runs a program on this process's input and output. Resolves to its exit code, or to the signal that ended it. */
export async function run(command: string, { args, env }: Launch): Promise<number | NodeJS.Signals> {
  const hasTerminal = [0, 1, 2].some(isatty);
  const pass = (signal: NodeJS.Signals): unknown =>
    (hasTerminal && FROM_KEYBOARD.includes(signal)) || child.kill(signal);
  for (const signal of SIGNALS) process.on(signal, pass);
  const child = spawn(command, args, { env, stdio: 'inherit' });
  try {
    const [code, signal] = await once(child, 'exit');
    return signal ?? code;
  } finally {
    for (const signal of SIGNALS) process.off(signal, pass);
  }
}
