// The races of contests.ts, in each runtime.
import { mkdirSync, writeFileSync } from 'node:fs';
import { chart } from '../chart.ts';
import { figure, type Run, table, times } from '../measure.ts';
import { race, type Speeds } from '../race.ts';
import { RUNTIMES } from '../runtimes.ts';

export async function kernels({ corpus, rounds, only, folder }: Run): Promise<string> {
  const speeds: Record<string, Speeds> = {};
  for (const start of Object.values(RUNTIMES)) {
    const runtime = await start();
    if (runtime) speeds[runtime.name] = await race(runtime, corpus, rounds, only).finally(runtime.close);
  }
  const [[first, inFirst]] = Object.entries(speeds);
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/performance.svg`, chart(`MB/s in ${first}, on ${corpus.label}`, inFirst));

  const rows = Object.entries(inFirst).map(([contest, { WASM, JS: _, ...peers }]) => [
    contest,
    ...Object.values(speeds).map(({ [contest]: each }) => `${figure(each.WASM)} (${times(each.WASM / each.JS)})`),
    Object.entries(peers)
      .map(([peer, speed]) => `${peer} ${times(WASM / speed)}`)
      .join(', '),
  ]);
  return table(['MB/s on WASM (÷ JS)', ...Object.keys(speeds), 'WASM ÷ others, in Node'], rows);
}
