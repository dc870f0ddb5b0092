// Peers that are timed in Node only: they are far off the pace, or need Node to load.
import { createRequire } from 'node:module';
import { get_encoding } from 'tiktoken';
import xxhash from 'xxhash-wasm';

const require = createRequire(import.meta.url);
const { MinHashFactory } = require('bloom-filters');
const { Minhash } = require('minhash');
const { h32 } = await xxhash();
const tiktoken = get_encoding('o200k_base');
const factory = new MinHashFactory(128, 2 ** 20);

/** These libraries take a set, so making one from the text is part of their job. */
function shingles(text: string): string[] {
  const words = text.match(/[\p{L}\p{N}]+/gu) ?? [];
  return [...new Set(words.slice(2).map((word, at) => `${words[at]} ${words[at + 1]} ${word}`))];
}

function withBloomFilters(text: string) {
  const signature = factory.create();
  const values = shingles(text).map((shingle) => h32(shingle) >>> 12);
  for (let at = 0; at < values.length; at += 10_000) signature.bulkLoad(values.slice(at, at + 10_000));
}

function withMinhash(text: string) {
  const signature = new Minhash({ numPerm: 128 });
  for (const shingle of shingles(text)) signature.update(shingle);
}

export const peers = {
  counters: { tiktoken: { run: (text) => tiktoken.encode_ordinary(text).length, every: 7 } },
  minhashers: {
    'bloom-filters': { run: withBloomFilters, unlike: true, every: 20 },
    minhash: { run: withMinhash, unlike: true, every: 400 },
  },
};
