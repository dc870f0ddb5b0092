import { countAt } from './fields.ts';
import type { Usage } from './prices.ts';

/**
 * Reads the `usage` of a reply from Anthropic, Chat Completions, Responses or Converse, or Gemini's `usageMetadata`.
 * Anthropic and Converse report cached tokens beside the input, and the others as a part of it.
 */
export function readUsage(usage: unknown): Usage | undefined {
  const count = (...paths: string[]): number => countAt(usage, ...paths) ?? 0;
  const inDetails = (key: string): string[] => [`prompt_tokens_details.${key}`, `input_tokens_details.${key}`];
  const input = countAt(usage, 'prompt_tokens', 'input_tokens', 'promptTokenCount', 'inputTokens');
  if (input === undefined) return undefined;

  const readWithin = countAt(
    usage,
    ...inDetails('cached_tokens'),
    'prompt_cache_hit_tokens',
    'cachedContentTokenCount',
  );
  const cacheRead = readWithin ?? count('cache_read_input_tokens', 'cacheReadInputTokens');
  const written = count(...inDetails('cache_write_tokens'), 'cache_creation_input_tokens', 'cacheWriteInputTokens');
  // Gateways pass Anthropic's fields on beside a `prompt_tokens` that includes them.
  const includesCache = readWithin !== undefined || countAt(usage, 'prompt_tokens') !== undefined;
  const longCacheWrite = Math.min(written, count('cache_creation.ephemeral_1h_input_tokens'));
  return {
    uncached: (includesCache ? Math.max(0, input - cacheRead - written) : input) + count('toolUsePromptTokenCount'),
    cacheRead,
    cacheWrite: written - longCacheWrite,
    longCacheWrite,
    output:
      count('completion_tokens', 'output_tokens', 'candidatesTokenCount', 'outputTokens') + count('thoughtsTokenCount'),
  };
}
