import type { Corpus } from './corpus.ts';
import { progress, timed } from './measure.ts';
import type { Runtime } from './runtimes.ts';

/** Short passes repeat for about this long, which hides the cost of asking another process. */
const SAMPLE_MS = 60;

/** MB/s, by contest and then entrant. */
export type Speeds = Record<string, Record<string, number>>;

/** Checks the answers, then lets the entrants take turns, and keeps each one's best round. */
export async function race(runtime: Runtime, corpus: Corpus, rounds: number, only: RegExp): Promise<Speeds> {
  const speeds: Speeds = {};
  for (const { name, entrants } of await runtime.ask('setUp', corpus)) {
    if (!only.test(name) || entrants[0].bytes === 0) continue;
    progress(`${runtime.name}: ${name}`);
    await runtime.ask('check', name);
    speeds[name] = {};
    const repeats = {};
    for (let round = 0; round <= rounds; round++) {
      for (const { entrant, bytes } of entrants) {
        const pass = (times) => timed(() => runtime.ask('pass', name, entrant, times));
        const times = repeats[entrant] ?? 1;
        const elapsed = await pass(times);
        // The first round only warms up and sizes the rest.
        repeats[entrant] = Math.ceil((times * SAMPLE_MS) / elapsed);
        if (round > 0) speeds[name][entrant] = Math.max(speeds[name][entrant] ?? 0, (bytes * times) / elapsed / 1000);
      }
    }
  }
  return speeds;
}
