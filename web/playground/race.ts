import { clearCache } from '../../src/fold/cache.ts';
import { type CompactOptions, compact, countTokens } from '../../src/index.ts';
import { activeEngine, minhash } from '../../src/kernels/index.ts';
import type { EngineName } from '../../src/kernels/kernels.ts';
import type { Heat } from './protocol.ts';

const ROUNDS = 5;
/** Browsers blur their clocks, so a round repeats its job for at least this long. */
const ROUND_MS = 25;

type Job = (engine: EngineName) => unknown;

function time(job: Job, engine: EngineName): number {
  const start = performance.now();
  let runs = 0;
  do {
    job(engine);
    runs++;
  } while (performance.now() - start < ROUND_MS);
  return (performance.now() - start) / runs;
}

function heat(name: string, job: Job): Heat {
  // Comparing the answers also warms both engines up. They then take turns, so that noise falls on both.
  const agree = JSON.stringify(job('wasm')) === JSON.stringify(job('js'));
  const rounds = Array.from({ length: ROUNDS }, () => ({ wasm: time(job, 'wasm'), js: time(job, 'js') }));
  const median = (engine: EngineName): number =>
    rounds.map((round) => round[engine]).sort((a, b) => a - b)[ROUNDS >> 1];
  return { name, wasm: median('wasm'), js: median('js'), agree };
}

/** Times both engines on one conversation, whose messages read as `texts`. */
export function race(request: unknown, texts: readonly string[], options: CompactOptions): Heat[] {
  if (activeEngine() !== 'wasm') throw new Error('WASM cannot load in this browser, so only JS runs.');
  return [
    heat('Count tokens', (engine) => texts.map((text) => countTokens(text, { engine }))),
    heat('MinHash', (engine) => texts.map((text) => minhash(text, { engine }))),
    heat('Whole compaction', (engine) => {
      // Otherwise every run but the first would only look the answer up.
      clearCache();
      return compact(request, { ...options, engine }).body;
    }),
  ];
}
