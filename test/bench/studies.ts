// The measurements that are not races: start-up, the next request, growth with size, and the Workers free plan.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { compact, countRequest } from 'contextfold';
import { readTranscript } from '../../dist/formats/read.js';
import { BUDGET, forgetEverything } from './contests.ts';
import type { Corpus } from './corpus.ts';
import { progress, timed } from './race.ts';
import { workerStarter } from './runtimes.ts';
import { SCALES } from './synthetic.ts';

const CHILD = fileURLToPath(new URL('child.mjs', import.meta.url));
/** Makes V8 collect as it must in a 128 MB isolate. A run that needs more heap dies, and the benchmark with it. */
const SMALL_HEAP = ['--max-old-space-size=96', '--max-semi-space-size=2'];

const child = (flags, ...values) => JSON.parse(execFileSync(process.execPath, [...flags, CHILD, ...values]).toString());
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const tokensOf = (body) => countRequest(body, { counter: 'o200k' }).total;
const longOnes = ({ transcripts, long }: Corpus) => transcripts.filter(({ name }) => long.includes(name));

/** Runs the measurements in turn, round after round, and keeps the lowest of each figure. */
async function bestOf(rounds: number, measurements: Record<string, () => unknown>) {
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

async function withFile(json: string, use: (path: string) => unknown) {
  const folder = mkdtempSync(join(tmpdir(), 'contextfold-bench-'));
  try {
    writeFileSync(join(folder, 'request.json'), json);
    return await use(join(folder, 'request.json'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The requests that a conversation went through, oldest first. */
function requestsOf(body) {
  const { messages } = readTranscript(body);
  const key = ['messages', 'input', 'contents'].find((name) => Array.isArray(body[name]));
  const upTo = (count) => (key ? { ...body, [key]: body[key].slice(0, count) } : body.slice(0, count));
  const isPoint = (count) => messages[count - 1].role !== 'model' && (messages[count]?.role ?? 'model') === 'model';
  return messages.flatMap((_, at) => (isPoint(at + 1) ? [upTo(at + 1)] : []));
}

export function load(rounds: number) {
  progress('From import to first count');
  const names = ['contextfold', 'contextfold, JS engine', 'contextfold/lite', 'gpt-tokenizer', 'tiktoken'];
  return bestOf(rounds, Object.fromEntries(names.map((name) => [name, () => child([], 'load', name)])));
}

/** The last request of each conversation, in milliseconds: in a new process, with empty caches, and after the one before. */
export async function nextRequest(corpus: Corpus, rounds: number) {
  const totals = { wasm: { first: 0, cold: 0, next: 0 }, js: { first: 0, cold: 0, next: 0 } };
  const conversations = longOnes(corpus).map(({ json }) => requestsOf(JSON.parse(json)).slice(-2));
  const pairs = conversations.filter((pair) => pair.length === 2);
  progress('The next request');
  for (const pair of pairs) {
    const [previous, last] = pair.map((body) => JSON.stringify(body));
    for (const engine of ['wasm', 'js']) {
      const run = async (primer?: string) => {
        forgetEverything(engine);
        if (primer) compact(JSON.parse(primer), { budget: BUDGET, engine });
        const body = JSON.parse(last);
        return { ms: await timed(() => compact(body, { budget: BUDGET, engine })) };
      };
      const { cold, next } = await bestOf(rounds, { cold: () => run(), next: () => run(previous) });
      totals[engine].first += (await withFile(last, (path) => child([], 'compact', path, engine))).ms / pairs.length;
      totals[engine].cold += cold.ms / pairs.length;
      totals[engine].next += next.ms / pairs.length;
    }
  }
  return { ...totals, tokens: pairs.reduce((sum, [, last]) => sum + tokensOf(last), 0) / pairs.length };
}

export async function growth(rounds: number) {
  const rows = [];
  for (const [name, make] of Object.entries(SCALES)) {
    progress(`Ten times the input: ${name}`);
    const [tenth, whole] = [1, 10].map((tenths) => JSON.stringify(make(tenths)));
    const run = (json) => async () => {
      const body = JSON.parse(json);
      forgetEverything('wasm');
      return { ms: await timed(() => compact(body, { budget: BUDGET })) };
    };
    const { small, large } = await bestOf(rounds, { small: run(tenth), large: run(whole) });
    const { mb } = await withFile(whole, (path) => child(SMALL_HEAP, 'compact', path, 'wasm'));
    rows.push({ name, tokens: tokensOf(JSON.parse(whole)), small: small.ms, large: large.ms, mb });
  }
  return rows;
}

/** Median milliseconds in workerd by size of request, with a budget of half that size, less the cost of sending it. */
export async function edge(corpus: Corpus) {
  const start = await workerStarter('edge-worker.ts');
  const send = (worker, body, budget) =>
    timed(async () => {
      const response = await worker.dispatchFetch(`http://localhost/?budget=${budget}`, { method: 'POST', body });
      const text = await response.text();
      if (!response.ok) throw new Error(text);
    });
  const cost = async (worker, body, budget) => {
    const sending = Math.min(await send(worker, body, 0), await send(worker, body, 0), await send(worker, body, 0));
    return (await send(worker, body, budget)) - sending;
  };
  const conversations = longOnes(corpus).map(({ json }) =>
    requestsOf(JSON.parse(json)).map((body) => ({ body, tokens: tokensOf(body) })),
  );
  const rows = [];
  const warm = start();
  try {
    for (const size of [128_000, 64_000, 32_000, 16_000, 8000]) {
      progress(`workerd: requests of ${size} tokens`);
      const near = conversations.flatMap(
        (requests) => requests.find(({ tokens }) => tokens >= size && tokens < 1.2 * size) ?? [],
      );
      const bodies = near.slice(0, 5).map(({ body }) => JSON.stringify(body));
      if (bodies.length === 0) continue;
      const firsts = [];
      for (const body of bodies) {
        const fresh = start();
        firsts.push(await cost(fresh, body, size / 2).finally(() => fresh.dispose()));
      }
      const again = await bestOf(
        8,
        Object.fromEntries(bodies.map((body, at) => [at, async () => ({ ms: await cost(warm, body, size / 2) })])),
      );
      rows.unshift({ size, first: median(firsts), later: median(Object.values(again).map(({ ms }) => ms)) });
    }
  } finally {
    await warm.dispose();
  }
  return rows;
}
