import vocabulary from '#vocabulary';
import { decodeBase64 } from '../kernels/decode.ts';
import type { FullInstance } from '../kernels/wasm/full.ts';

/** Small enough that decoding touches little memory besides its output. */
const SLICE = 65_536;

/** Writes the vocabulary file (see layout.ts) at the start of `target`. */
export function readVocabulary(target: Uint8Array<ArrayBuffer>): void {
  if (typeof vocabulary === 'string') decodeBase64(vocabulary, target);
  else target.set(new Uint8Array(vocabulary));
}

export function loadVocabulary(wasm: FullInstance): void {
  const start: number = wasm.exports.VOCABULARY.value;
  if (typeof vocabulary === 'string') {
    for (let at = 0; at < vocabulary.length; at += SLICE) {
      wasm.exports.decodeBase64(wasm.write(vocabulary.slice(at, at + SLICE)), start + (at / 4) * 3);
    }
  } else readVocabulary(new Uint8Array(wasm.words.buffer, start));
  wasm.exports.loadVocabulary();
  wasm.evictResidents();
  wasm.hasVocabulary = true;
}
