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
])('an overflow says how much would fit: %s', (text, share) => {
  expect(causeOf({ text })).toEqual({ kind: 'overflow', share });
});

test.each([
  'Rate limit reached: the input token count exceeds the maximum per minute',
  'max_tokens: 900000 > 128000, which is the maximum allowed number of output tokens',
  'messages.1.content.0: Invalid `signature` in `thinking` block',
])('what compaction cannot mend is left alone: %s', (text) => {
  expect(causeOf({ text })).toBeUndefined();
});
