import { createRequire } from 'node:module';
import { MERGES } from '../../src/tokens/layout.ts';

/** The o200k_base tokens in rank order, each as a string with one character per byte. */
export function readTokens(): string[] {
  const ranks: string = createRequire(import.meta.url)('tiktoken/encoders/o200k_base.json').bpe_ranks;
  const [, , ...encoded] = ranks.trim().split(' ');
  if (encoded.length !== 256 + MERGES) throw new Error(`Expected ${256 + MERGES} tokens, found ${encoded.length}.`);
  return encoded.map((token) => Buffer.from(token, 'base64').toString('latin1'));
}
