import type { Transcript } from '../formats/format.ts';
import { type Budget, budgetInTokens } from '../models/budget.ts';
import { countAt } from '../models/fields.ts';
import { countFixedPart } from './count-request.ts';
import type { Counter } from './counter.ts';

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

/** The `budget` option in the tokens that `counter` counts. */
export function resolveBudget(budget: Budget, transcript: Transcript, counter: Counter, clientLimit?: number): number {
  if (typeof budget === 'number') return budget;
  const tokens = budgetInTokens(budget, counter.model, {
    fixedTokens: countFixedPart(transcript, counter) * counter.modelTokens,
    maxReply: countAt(transcript.withMessages([]), ...MAX_REPLY_FIELDS),
    clientLimit,
  });
  return Math.max(1, Math.floor(tokens / counter.modelTokens));
}
