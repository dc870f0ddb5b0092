import type { Tokenizer } from './tokenizer.ts';

export const estimator: Tokenizer = {
  exact: false,
  count: (text) => Math.ceil(new TextEncoder().encode(text).length / 3),
};
