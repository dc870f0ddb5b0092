// What is timed. This file runs unchanged in Node, workerd and Chromium.
import * as gpt from 'gpt-tokenizer/encoding/o200k_base';
import xxhash from 'xxhash-wasm';
import { countTokens } from '../../src/index.ts';
import { Pages } from '../../src/json/pages.ts';
import { kernelsFor } from '../../src/kernels/engines.ts';
import { dedupLines, hash, jaccard, minhash } from '../../src/kernels/index.ts';
import { outlinerFor } from '../../src/kernels/outliners.ts';
import type { Corpus } from './corpus.ts';
import { BUDGET, compact, forgetEverything, forgetPieces } from './library.ts';

export interface Entrant {
  run(item): unknown;
  /** Empties its caches. Called before each group, inside the timing. */
  reset?(): void;
  /** Does other work than the rest, so its answers are not compared with theirs. */
  readonly unlike?: boolean;
  /** So slow that it runs on every nth item only, and is charged by the byte. */
  readonly every?: number;
}

interface Contest {
  /** One group a transcript. */
  readonly groups: unknown[][];
  readonly entrants: Record<string, Entrant>;
  bytesOf?(item): number;
}

const engines = (entrantFor: (options: { engine: 'wasm' | 'js' }) => Entrant) => ({
  WASM: entrantFor({ engine: 'wasm' }),
  JS: entrantFor({ engine: 'js' }),
});
const ORDINARY = { disallowedSpecial: new Set<string>() };
const gptCounter = { run: (text) => gpt.countTokens(text, ORDINARY), reset: gpt.clearMergeCache };
const encode = (text) => new TextEncoder().encode(text);
const utf8Length = (text) => (typeof text === 'string' ? encode(text) : text).length;

async function contestsFor(corpus: Corpus, peers): Promise<Record<string, Contest>> {
  const { h64, h64Raw } = await xxhash();
  const texts = corpus.transcripts.map(({ texts }) => texts);
  const blocks = texts.map((group) => group.filter((text) => text.length >= 200));
  const counters = {
    ...engines((options) => ({ run: (text) => countTokens(text, options), reset: () => forgetPieces(options.engine) })),
    'gpt-tokenizer': gptCounter,
    ...peers.counters,
  };
  const warmCounters = Object.entries(counters)
    .slice(0, 3)
    .map(([name, { run }]) => [name, { run }]);
  const dedupers = engines((options) => ({ run: (text) => dedupLines(text, options) }));
  const signatures = blocks.flat().map((text) => minhash(text));
  const lineHashes = blocks.map((group) => group.map((text) => kernelsFor().scan(text).lines));
  // Each transcript's texts are scored against its last three.
  const rankings = texts
    .map((group) => group.map((text) => kernelsFor().scan(text).words))
    .map((words) => ({
      goal: words.slice(-3),
      texts: words,
      dampings: words.map(({ length }) => 0.3 + length / 200),
      rarities: Array.from({ length: words.length + 1 }, (_, holders) => 1 / (holders + 1)),
    }));
  const requests = corpus.transcripts
    .filter(({ name }) => corpus.long.includes(name))
    .map(({ json, texts }) => [{ json, texts, body: JSON.parse(json), bytes: encode(json) }]);
  const coloured = [texts.flat().filter((text) => text.includes('\x1b['))];
  const asBytes = (groups) => groups.map((group) => group.map(encode));
  const hashers = engines((options) => ({ run: (text) => hash(text, options) }));
  return {
    'Count, transcripts': { groups: texts, entrants: counters },
    'Count, transcripts, warm': { groups: texts, entrants: Object.fromEntries(warmCounters) },
    'Count, Chinese': { groups: [[corpus.chinese]], entrants: counters },
    'Count, Japanese': { groups: [[corpus.japanese]], entrants: counters },
    'Count, base64': { groups: [[corpus.base64]], entrants: counters },
    // No peers here, as tiktoken's merge is quadratic.
    'Count, 200,000 equal characters': {
      groups: [[...'a_ の'].map((character) => character.repeat(200_000))],
      entrants: { WASM: counters.WASM, JS: counters.JS },
    },
    Hash: { groups: texts, entrants: { ...hashers, 'xxhash-wasm': { run: (text) => h64(text) } } },
    'Hash, bytes': {
      groups: asBytes(texts),
      entrants: { ...hashers, 'xxhash-wasm': { run: (bytes) => h64Raw(bytes) } },
    },
    MinHash: {
      groups: blocks,
      entrants: { ...engines((options) => ({ run: (text) => minhash(text, options) })), ...peers.minhashers },
    },
    Jaccard: {
      groups: [signatures.slice(1).map((signature, at) => [signatures[at], signature])],
      entrants: engines((options) => ({ run: ([a, b]) => jaccard(a, b, options) })),
      bytesOf: () => 1024,
    },
    'Line dedup': { groups: blocks, entrants: dedupers },
    'Line dedup, bytes': { groups: asBytes(blocks), entrants: dedupers },
    'Line dedup, ANSI output': { groups: coloured, entrants: dedupers },
    'Line dedup, ANSI output, bytes': { groups: asBytes(coloured), entrants: dedupers },
    'JSON outline': {
      groups: [requests.flat().map(({ bytes }) => bytes)],
      entrants: engines(({ engine }) => ({ run: (bytes) => outlinerFor(engine)(Pages.of(bytes).chunks(), () => {}) })),
    },
    Scan: { groups: texts, entrants: engines(({ engine }) => ({ run: kernelsFor(engine).scan })) },
    BM25: {
      groups: [rankings],
      entrants: engines(({ engine }) => ({ run: kernelsFor(engine).bm25 })),
      bytesOf: (ranking) => ranking.texts.reduce((sum, words) => sum + words.byteLength, 0),
    },
    'Shared runs': {
      groups: [lineHashes],
      entrants: engines(({ engine }) => ({ run: (hashes) => kernelsFor(engine).sharedRuns(hashes, 4) })),
      bytesOf: (hashes) => hashes.reduce((sum, lines) => sum + lines.byteLength, 0),
    },
    'Whole compact': {
      groups: requests,
      entrants: {
        ...engines(({ engine }) => ({
          run: ({ body }) => compact(body, { budget: BUDGET, engine }).body,
          reset: () => forgetEverything(engine),
        })),
        'gpt-tokenizer': { run: ({ texts }) => texts.map(gptCounter.run), reset: gptCounter.reset, unlike: true },
        'JSON round trip': { run: ({ json }) => JSON.stringify(JSON.parse(json)), unlike: true },
      },
      bytesOf: ({ texts }) => utf8Length(texts.join('')),
    },
  };
}

function plain(_key, value) {
  if (value instanceof Uint8Array) return new TextDecoder().decode(value);
  return typeof value === 'bigint' ? `${value}` : value;
}
const show = (answer) => JSON.stringify(answer, plain);
const share = ({ groups }: Contest, { every = 1 }: Entrant) =>
  every === 1 ? groups : groups.map((group) => group.filter((_, at) => at % every === 0));
let contests: Record<string, Contest>;

/** What the driver can ask of a runtime. Arguments and answers are JSON. */
export const commands = {
  /** Returns the bytes that each entrant of each contest handles in a pass. */
  async setUp(corpus: Corpus, peers = {}) {
    if (kernelsFor().name !== 'wasm') throw new Error('WASM did not load.');
    contests = await contestsFor(corpus, peers);
    return Object.entries(contests).map(([name, contest]) => ({
      name,
      entrants: Object.entries(contest.entrants).map(([entrant, how]) => ({
        entrant,
        bytes: share(contest, how)
          .flat()
          .reduce((sum: number, item) => sum + (contest.bytesOf ?? utf8Length)(item), 0),
      })),
    }));
  },

  check(name: string) {
    const contest = contests[name];
    const { WASM, ...others } = contest.entrants;
    for (const [entrant, how] of Object.entries(others).filter(([, { unlike }]) => !unlike)) {
      for (const item of share(contest, how).flat()) {
        if (show(how.run(item)) !== show(WASM.run(item))) throw new Error(`${name}: ${entrant} and WASM disagree.`);
      }
    }
  },

  pass(name: string, entrant: string, times: number) {
    const how = contests[name].entrants[entrant];
    const groups = share(contests[name], how);
    for (let time = 0; time < times; time++) {
      for (const group of groups) {
        how.reset?.();
        for (const item of group) how.run(item);
      }
    }
  },
};
