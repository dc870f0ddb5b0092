import { kernelsFor } from '../kernels/engines.ts';
import { type Source, stringOf } from '../kernels/text-handle.ts';
import { fullInstance } from '../kernels/wasm/full.ts';
import { wasmLoads } from '../kernels/wasm/instance.ts';
import { countInJs } from './js/count.ts';
import { packedPages } from './packed-pages.ts';
import type { Tokenizer } from './tokenizer.ts';
import { loadVocabulary } from './vocabulary.ts';

function countInWasm(text: Source): number {
  const wasm = fullInstance();
  if (!wasm.hasVocabulary) loadVocabulary(wasm);
  const { address, byteLength } = wasm.place(text);
  const count = wasm.exports.countTokens(address, byteLength);
  wasm.settle();
  return count;
}

/** Exact o200k_base counts. Special tokens count as ordinary text, and a lone surrogate as U+FFFD. */
export const o200k: Tokenizer = {
  exact: true,
  kernelsFor,
  packedPages,
  count: (text, engine = 'wasm') => (engine === 'wasm' && wasmLoads() ? countInWasm(text) : countInJs(stringOf(text))),
};
