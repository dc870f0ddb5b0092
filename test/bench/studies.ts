// The measurements that are not races: start-up, the next request, growth with size, and the Workers free plan.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { countRequest } from 'contextfold';
import { importBundled, workerStarter } from './bundle.ts';
import type { Corpus } from './corpus.ts';
import { progress, timed } from './race.ts';
import { SCALES } from './synthetic.ts';

const { BUDGET, compact, compactBytes, forgetEverything, readTranscript, roundTripBytes } =
  await importBundled('library.ts');

const CHILD = fileURLToPath(new URL('child.mjs', import.meta.url));
/** Makes V8 collect as it must in a 128 MB isolate. A run that needs more heap dies, and the benchmark with it. */
const SMALL_HEAP = ['--max-old-space-size=96', '--max-semi-space-size=2'];

const child = (flags, ...values) => JSON.parse(execFileSync(process.execPath, [...flags, CHILD, ...values]).toString());
const encode = (text) => new TextEncoder().encode(text);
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

/**
 * The last two requests of each conversation, in milliseconds: the first of them in a new process and with empty
 * caches, and the second after it. They are timed on a parsed request and from bytes to bytes.
 */
export async function nextRequest(corpus: Corpus, rounds: number) {
  const conversations = longOnes(corpus).map(({ json }) => requestsOf(JSON.parse(json)).slice(-2));
  const pairs = conversations.filter((pair) => pair.length === 2);
  const means = { wasm: {}, js: {} };
  progress('The next request');
  for (const pair of pairs) {
    const texts = pair.map((body) => JSON.stringify(body));
    for (const engine of ['wasm', 'js']) {
      const coldAndNext = (read, work) => async () => {
        const [previous, last] = texts.map((text) => read(text));
        forgetEverything(engine);
        return { cold: await timed(() => work(previous, engine)), next: await timed(() => work(last, engine)) };
      };
      const bytes = encode(texts[1]);
      const best = await bestOf(rounds, {
        parsed: coldAndNext(JSON.parse, (body) => compact(body, { budget: BUDGET, engine })),
        bytes: coldAndNext(encode, compactBytes),
        roundTrip: async () => ({ ms: await timed(() => roundTripBytes(bytes)) }),
      });
      const first = await withFile(texts[0], (path) => child([], 'compact', path, engine));
      const figures = {
        ...best.parsed,
        first: first.ms,
        bytesCold: best.bytes.cold,
        bytesNext: best.bytes.next,
        roundTrip: best.roundTrip.ms,
      };
      for (const [name, ms] of Object.entries(figures))
        means[engine][name] = (means[engine][name] ?? 0) + ms / pairs.length;
    }
  }
  return { ...means, tokens: pairs.reduce((sum, [, last]) => sum + tokensOf(last), 0) / pairs.length };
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

/** The first request of a conversation that has about this many tokens, and the request before it. */
function requestsNear(requests, size) {
  // Requests only grow, so a few counts find it.
  let [low, high] = [1, requests.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (tokensOf(requests[middle]) < size) low = middle + 1;
    else high = middle;
  }
  if (!requests[low] || tokensOf(requests[low]) > 1.2 * size) return undefined;
  return { previous: JSON.stringify(requests[low - 1]), last: JSON.stringify(requests[low]) };
}

/**
 * Median milliseconds of `POST /v1/compact` on the Worker that is deployed, by size of request, with a budget of half
 * that size. The time of a request for `/health` is taken off, as the cost of asking.
 */
export async function edge(corpus: Corpus, rounds: number) {
  const keys = Array.from({ length: 2 * rounds }, (_, at) => `key-${at}`);
  const start = await workerStarter('../../src/worker/main.ts', {
    bindings: { CONTEXTFOLD_KEYS: keys.join() },
    unsafeDirectSockets: [{ port: 0 }],
    handleRuntimeStdio: (stdout, stderr) => [stdout.resume(), stderr.on('data', (text) => process.stderr.write(text))],
  });
  let runs = 0;
  /** A budget and a key that the last runs did not use find nothing in the caches of messages and of folds. */
  async function cost(worker, size, ...bodies) {
    const { origin } = await worker.unsafeGetDirectURL();
    const send = (path, init) =>
      timed(async () => {
        const response = await fetch(origin + path, init);
        const bytes = await response.arrayBuffer();
        if (!response.ok) throw new Error(Buffer.from(bytes).toString());
      });
    const asking = Math.min(await send('/health'), await send('/health'), await send('/health'));
    const [path, headers] = [
      `/v1/compact?budget=${size / 2 + ++runs}`,
      { 'x-contextfold-key': keys[runs % keys.length] },
    ];
    let ms = 0;
    for (const body of bodies) ms = await send(path, { method: 'POST', headers, body: encode(body) });
    return { ms: ms - asking };
  }

  const conversations = longOnes(corpus).map(({ json }) => requestsOf(JSON.parse(json)));
  const rows = [];
  const warm = start();
  try {
    for (const size of [128_000, 64_000, 32_000, 16_000, 8000]) {
      progress(`workerd: requests of ${size} tokens`);
      const samples = [];
      for (const requests of conversations) {
        const near = samples.length < 3 && requestsNear(requests, size);
        if (!near) continue;
        const fresh = start();
        const first = await cost(fresh, size, near.last).finally(() => fresh.dispose());
        const again = await bestOf(rounds, {
          later: () => cost(warm, size, near.last),
          next: () => cost(warm, size, near.previous, near.last),
        });
        samples.push({ first, ...again });
      }
      const middle = (name) => median(samples.map((sample) => sample[name].ms));
      if (samples.length) rows.unshift({ size, first: middle('first'), later: middle('later'), next: middle('next') });
    }
  } finally {
    await warm.dispose();
  }
  return rows;
}
