import type { Transcript } from '../formats/format.ts';
import { type Budget, budgetInTokens, pricingOf } from '../models/budget.ts';
import { countAt } from '../models/fields.ts';
import { countFixedPart } from './count-request.ts';
import { type Counter, countHead, type HeadCount } from './counter.ts';

/** Where each format limits the length of the reply. */
const MAX_REPLY_FIELDS = [
  'max_completion_tokens',
  'max_tokens',
  'max_output_tokens',
  'maxOutputTokens',
  'generationConfig.maxOutputTokens',
  'generation_config.max_output_tokens',
  'config.maxOutputTokens',
  'inferenceConfig.maxTokens',
  'options.num_predict',
];

/** A client adds the reply and its tools' results to the usage that it was told of, so its limit needs more room. */
export const CLIENT_MARGIN = 0.8;

/** The most that a request may hold under the `budget` option, in the tokens that `counter` counts. */
export function resolveLimit(
  budget: Budget,
  transcript: Transcript,
  counter: Counter,
  head: HeadCount,
  clientLimit = Number.POSITIVE_INFINITY,
): number {
  const inCounted = (tokens: number): number => Math.max(1, Math.floor(tokens / counter.modelTokens));
  const beforeClient = inCounted(clientLimit * CLIENT_MARGIN);
  if (typeof budget === 'number') return Math.min(budget, beforeClient);
  const tokens = budgetInTokens(budget, counter.model, {
    fixedTokens: countFixedPart(transcript, counter, head) * counter.modelTokens,
    maxReply: countAt(transcript.withMessages([]), ...MAX_REPLY_FIELDS),
  });
  return Math.min(inCounted(tokens), beforeClient);
}

/** The `budget` option for a caller that compacts at one size, and weighs no prices. */
export function resolveBudget(budget: Budget, transcript: Transcript, counter: Counter, clientLimit?: number): number {
  const head = countHead(transcript, counter);
  const limit = resolveLimit(budget, transcript, counter, head, clientLimit);
  if (budget !== 'auto') return limit;
  const { leastHistory } = pricingOf(counter.model, counter.modelTokens);
  return Math.min(limit, countFixedPart(transcript, counter, head) + leastHistory);
}
