// What the sections share: clocks, child processes and tables.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Corpus } from './corpus.ts';

/** What a section is given. It answers with Markdown. */
export interface Run {
  readonly corpus: Corpus;
  readonly rounds: number;
  /** Only the rows whose names match are measured. */
  readonly only: RegExp;
  /** Where a chart goes. */
  readonly folder: string;
}

const CHILD = fileURLToPath(new URL('child.mjs', import.meta.url));

export const encode = (value) => new TextEncoder().encode(typeof value === 'string' ? value : JSON.stringify(value));
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function progress(text: string): void {
  process.stderr.write(process.stderr.isTTY ? `\r\x1b[K${text}` : text && `${text}\n`);
}

/** Runs the measurements in turn, round after round, and keeps the lowest of each figure. */
export async function bestOf(rounds: number, measurements: Record<string, () => unknown>) {
  const best = {};
  for (let round = 0; round < rounds; round++) {
    for (const [name, measure] of Object.entries(measurements)) {
      best[name] ??= {};
      for (const [unit, value] of Object.entries(await measure()))
        best[name][unit] = Math.min(best[name][unit] ?? value, value);
    }
  }
  return best;
}

/** A measurement in a fresh process, or nothing if that ran out of memory. */
export function inChild(flags: string[], ...values: string[]) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [...flags, CHILD, ...values], { encoding: 'utf8' });
  if (status === 0) return JSON.parse(stdout);
  if (stderr.includes('heap out of memory')) return undefined;
  throw new Error(stderr);
}

export async function withFile(request: unknown, use: (path: string) => unknown) {
  const folder = mkdtempSync(join(tmpdir(), 'contextfold-bench-'));
  try {
    writeFileSync(join(folder, 'request.json'), JSON.stringify(request));
    return await use(join(folder, 'request.json'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const figure = (value) =>
  value === undefined ? '' : value.toLocaleString('en-US', { maximumSignificantDigits: value >= 100 ? 3 : 2 });
export const times = (ratio) => `${ratio.toFixed(ratio < 1 ? 2 : ratio < 20 ? 1 : 0)}×`;

export function table(head: string[], rows: string[][]): string {
  const rule = head.map((_, column) => (column ? '--:' : '---'));
  return [head, rule, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
