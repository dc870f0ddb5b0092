// A client knows its own settings best, so `wrap` runs its program briefly to ask about them.

import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import spawn from 'cross-spawn';
import { tryParse } from '../../json/try-parse.ts';
import type { Program } from './client.ts';

const PATIENCE_MS = 20_000;

export interface Answered<Answer> {
  /** Absent if the program ended or fell silent without one. */
  readonly answer?: Answer;
  /** Settles when the program has ended, which may be a while after its answer. */
  readonly ended: Promise<unknown>;
}

/** Runs the program until `answerIn` finds an answer in what it has printed, and then closes its input, which ends it. */
function ask<Answer>(
  { command, args, env }: Program,
  input: string,
  answerIn: (line: string) => Answer | undefined,
): Promise<Answered<Answer>> {
  const child = spawn(command, args, { env, stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true });
  // A program that has no such command ends without reading its input.
  child.stdin?.on('error', () => {}).write(input);
  return new Promise((resolve, reject) => {
    const ended = new Promise((end) => {
      const giveUp = setTimeout(() => end(child.kill()), PATIENCE_MS).unref();
      child.on('error', reject).on('close', () => end(clearTimeout(giveUp)));
    });
    void ended.then(() => resolve({ ended }));
    createInterface({ input: child.stdout as Readable }).on('line', (line) => {
      const answer = answerIn(line);
      if (answer === undefined) return;
      resolve({ answer, ended });
      child.stdin?.end();
    });
  });
}

/** The JSON that a command prints, or nothing if it prints something else or cannot be run. */
export async function outputOf<Output>(program: Program): Promise<Output | undefined> {
  const lines: string[] = [];
  await ask(program, '', (line) => void lines.push(line)).catch(() => {});
  return tryParse<Output>(lines.join('\n')) ?? undefined;
}

/** Sends messages to a program that speaks JSON Lines. Rejects only if the program cannot be run. */
export function answerTo<Answer>(
  program: Program,
  messages: readonly object[],
  isAnswer: (message: Answer) => boolean,
): Promise<Answered<Answer>> {
  return ask(program, messages.map((message) => `${JSON.stringify(message)}\n`).join(''), (line) => {
    const message = tryParse<Answer>(line);
    return message && isAnswer(message) ? message : undefined;
  });
}
