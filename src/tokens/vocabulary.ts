import vocabulary from '#vocabulary';
import { decodeBase64 } from '../kernels/base64.ts';

/** Writes the vocabulary file (see layout.ts) at the start of `target`. */
export function readVocabulary(target: Uint8Array<ArrayBuffer>): void {
  if (typeof vocabulary === 'string') decodeBase64(vocabulary, target);
  else target.set(new Uint8Array(vocabulary));
}
