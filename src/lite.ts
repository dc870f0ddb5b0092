import { createApi } from './api.ts';
import { estimator } from './tokens/estimate.ts';

export * from './exports.ts';
export const { compact, reduce, score, recall, countRequest, countTokens } = createApi(estimator);
