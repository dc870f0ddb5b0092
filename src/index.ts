import { createApi } from './api.ts';
import { o200k } from './tokens/o200k.ts';

export * from './exports.ts';
export const { compact, reduce, score, recall, countRequest, countTokens } = createApi(o200k);
