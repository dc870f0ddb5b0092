import { compactOn, countRequestOn, countTokensOn, recallOn, reduceOn, scoreOn } from './api.ts';
import { estimator } from './tokens/estimate.ts';

export * from './exports.ts';
export const compact = /* @__PURE__ */ compactOn(estimator);
export const reduce = /* @__PURE__ */ reduceOn(estimator);
export const score = /* @__PURE__ */ scoreOn(estimator);
export const recall = /* @__PURE__ */ recallOn(estimator);
export const countRequest = /* @__PURE__ */ countRequestOn(estimator);
export const countTokens = /* @__PURE__ */ countTokensOn(estimator);
