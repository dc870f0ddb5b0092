// A law takes one of these cases and yields what it finds wrong.
import { clearCache } from '../../../src/fold/cache.ts';
import { compact, countRequest } from '../../../src/index.ts';
import { times } from '../../support/conversation.ts';
import { generate } from '../../support/generate.ts';
import { createRandom } from '../../support/random.ts';
import { deepFreeze, messagesOf } from '../../support/wire.ts';

/** A frozen request, with a budget of `percent` of its size, one of the two counters, and at times pins. */
export function buildCase(format, { seed, steps, percent }, settings = {}) {
  const request = deepFreeze(generate(format, seed, { steps, ...settings }));
  const random = createRandom(seed + 7);
  const options = { format, ...(random.chance(0.5) && { counter: 'o200k' }) };
  // A bare array names no model, and without one the first signed block would change what is assumed of it.
  if (Array.isArray(request) && ['anthropic', 'bedrock-converse'].includes(format)) options.model = 'claude-sonnet-4-5';
  if (Array.isArray(request) && format === 'ai-sdk') options.model = 'gpt-5';
  options.budget = Math.ceil((countRequest(request, options).total * percent ** 1.5) / 1000);
  if (random.chance(0.25)) options.pins = times(2, () => random.int(0, messagesOf(request).length - 1));
  return { format, request, options, random };
}

export const json = JSON.stringify;
export const withoutPins = ({ pins: _, ...options }) => options;
export const cold = (request, options) => {
  clearCache();
  return compact(request, options);
};
