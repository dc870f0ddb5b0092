import { instance, wasmLoads } from '../kernels/wasm/instance.ts';
import { countInJs, forgetPiecesInJs } from './js/count.ts';
import type { EngineName, Tokenizer } from './tokenizer.ts';
import { loadVocabulary } from './vocabulary.ts';

function countInWasm(text: string): number {
  const wasm = instance();
  if (!wasm.hasVocabulary) loadVocabulary(wasm);
  const count = wasm.exports.countTokens(wasm.write(text));
  wasm.settle();
  return count;
}

/** Exact o200k_base counts. Special tokens count as ordinary text, and a lone surrogate as U+FFFD. */
export const o200k: Tokenizer = {
  exact: true,
  count: (text, engine = 'wasm') => (engine === 'wasm' && wasmLoads() ? countInWasm(text) : countInJs(text)),
};

/** Builds the counter's tables now. A Worker calls this at module scope, so that no request pays for it. */
export function warmUp(): void {
  o200k.count('');
}

/** Empties an engine's cache of pieces, so that a benchmark can time text that it has never seen. */
export function forgetPieces(engine: EngineName): void {
  if (engine === 'wasm' && wasmLoads()) instance().exports.forgetPieces();
  else forgetPiecesInJs();
}
