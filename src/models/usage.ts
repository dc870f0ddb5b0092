import { countAt } from './fields.ts';
import type { Usage } from './prices.ts';

const listAt = (usage: unknown, key: string): Record<string, unknown>[] => {
  const list = (usage as Record<string, unknown> | null)?.[key];
  return Array.isArray(list) ? list.filter(Boolean) : [];
};

/** Anthropic states the writes that last an hour in `cache_creation`, and Converse in `cacheDetails`. */
function longWritesIn(usage: unknown): number {
  const detail = listAt(usage, 'cacheDetails').find(({ ttl }) => ttl === '1h');
  return countAt(usage, 'cache_creation.ephemeral_1h_input_tokens') ?? countAt(detail, 'inputTokens') ?? 0;
}

/**
 * Reads the `usage` of a reply from Anthropic, Chat Completions, Responses or Converse, or Gemini's `usageMetadata`.
 * Anthropic and Converse report cached tokens beside the input, and the others as a part of it.
 */
function readOwnUsage(usage: unknown): Usage | undefined {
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
  const longCacheWrite = Math.min(written, longWritesIn(usage));
  return {
    uncached: (includesCache ? Math.max(0, input - cacheRead - written) : input) + count('toolUsePromptTokenCount'),
    cacheRead,
    cacheWrite: written - longCacheWrite,
    longCacheWrite,
    output:
      count('completion_tokens', 'output_tokens', 'candidatesTokenCount', 'outputTokens') + count('thoughtsTokenCount'),
  };
}

export function addUsage(a: Usage, b: Usage): Usage {
  const sum = { ...a };
  for (const key of Object.keys(b) as (keyof Usage)[]) sum[key] = (a[key] ?? 0) + (b[key] ?? 0);
  return sum;
}

/** A call to a model in the course of one request. */
export interface Iteration {
  /** Present where it may not be the request's own. */
  readonly model?: string;
  readonly usage: Usage;
}

/** Anthropic bills these kinds of `iterations`, and leaves them out of the usage that holds the list. */
const BILLED_APART: readonly unknown[] = ['compaction', 'advisor_message'];

/** The reply's own usage, and then that of any summary or advice that the provider had written for it. */
export function readIterations(usage: unknown): Iteration[] {
  const apart = listAt(usage, 'iterations').filter(({ type }) => BILLED_APART.includes(type));
  return [usage, ...apart].flatMap((stated, index) => {
    const read = readOwnUsage(stated);
    const model = apart[index - 1]?.model;
    return read ? { usage: read, ...(typeof model === 'string' && { model }) } : [];
  });
}

/** All that the provider billed for a request. */
export function readUsage(usage: unknown): Usage | undefined {
  const usages = readIterations(usage).map((iteration) => iteration.usage);
  return usages.length > 0 ? usages.reduce(addUsage) : undefined;
}
