import { countInJs } from './js/count.ts';
import type { Tokenizer } from './tokenizer.ts';

export const o200k: Tokenizer = { exact: true, count: (text) => countInJs(text) };

export function warmUp(): void {
  o200k.count('');
}
