import { expect, test } from 'vitest';
import { causeOf } from '../../../src/formats/replies/refusals.ts';

test.each([
  ['prompt is too long: 250000 tokens > 200000 maximum', 0.8],
  ['{"message":"prompt is too long: 250,000 tokens \\u003e 200,000 maximum"}', 0.8],
  ['input length and `max_tokens` exceed context limit: 200000 + 40000 > 200000', 0.8],
  ["This model's maximum context length is 8000 tokens. However, your messages resulted in 10000 tokens.", 0.8],
  [
    'maximum context length is 8000 tokens. However, you requested 9000 tokens (5000 in the messages, 4000 in the completion)',
    0.8,
  ],
  [
    'context_length_exceeded: Input tokens exceed the configured limit of 8000 tokens. Your messages resulted in 10000',
    0.8,
  ],
  ['The input token count (1000) exceeds the maximum number of tokens allowed (800).', 0.8],
  ['Your input exceeds the context window of this model.', 0.5],
  ['Input is too long for requested model.', 0.5],
  // OpenRouter and vLLM count the tokens that are reserved for the reply among those requested.
  [
    "This endpoint's maximum context length is 8000 tokens. However, you requested about 9000 tokens (4500 of text input, 500 of tool input, 4000 in the output).",
    0.8,
  ],
  [
    "Requested token count exceeds the model's maximum context length of 8000 tokens. You requested a total of 9000 tokens: 5000 tokens from the input messages and 4000 tokens for the completion.",
    0.8,
  ],
  [
    "'max_tokens' is too large: 4000. This model's maximum context length is 8000 tokens and your request has 5000 input tokens (4000 > 8000 - 5000).",
    0.8,
  ],
  ["This model's maximum prompt length is 8000 but the request contains 10000 tokens.", 0.8],
  ["The input (10000 tokens) is longer than the model's context length (8000 tokens).", 0.8],
  ["Input length (10000) exceeds model's maximum context length (8000).", 0.8],
  ['Input length 10000 exceeds the maximum allowed input length of 8000 tokens.', 0.8],
  ['prompt token count of 10000 exceeds the limit of 8000', 0.8],
  ['Your request exceeded model token limit: 8000 (requested: 10000)', 0.8],
  ['Prompt contains 10000 tokens and 0 draft tokens, too large for model with 8000 maximum context length', 0.8],
  ['Prompt has 10,000 tokens, but the configured context size is 8,000 tokens', 0.8],
  [
    '{"message":"the request exceeds the available context size, try increasing it","n_prompt_tokens":10000,"n_ctx":8000}',
    0.8,
  ],
  ['The number of tokens to keep from the initial prompt is greater than the context length', 0.5],
  ['prompt too long; exceeded max context length by 2000 tokens', 0.5],
  ['invalid params, context window exceeds limit', 0.5],
  ['{"code":"1261","message":"Prompt exceeds max length"}', 0.5],
  ['Range of input length should be [1, 8000]', 0.5],
  ['Please reduce the length of the messages or completion.', 0.5],
  ['litellm.ContextWindowExceededError: Context Window exceeded for given call.', 0.5],
  ['{"type":"request_too_large","message":"Request exceeds the maximum size"}', 0.5],
])('an overflow says how much would fit: %s', (text, share) => {
  expect(causeOf({ text })).toEqual({ kind: 'overflow', share });
});

test.each([
  'Rate limit reached: the input token count exceeds the maximum per minute',
  'ThrottlingException: Too many tokens, please wait before trying again.',
  'max_tokens: 900000 > 128000, which is the maximum allowed number of output tokens',
  'messages.1.content.0: Invalid `signature` in `thinking` block',
])('what compaction cannot mend is left alone: %s', (text) => {
  expect(causeOf({ text })).toBeUndefined();
});

test.each([
  [413, '', 'overflow'],
  [413, 'Request too large on tokens per minute (TPM): Limit 6000, Requested 9000', undefined],
  [500, 'Context size has been exceeded.', 'overflow'],
  [429, 'Too many tokens', undefined],
])('status %i with "%s" means %s', (status, text, kind) => {
  expect(causeOf({ status, text })?.kind).toBe(kind);
});
