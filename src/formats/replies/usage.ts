// The tokens that a provider says it billed, in one shape for all formats.
import type { FormatName, Json } from '../format.ts';
import { isObject } from '../shape.ts';

export interface Usage {
  /** Input tokens that were neither read from the prompt cache nor written to it. */
  readonly input: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
  /** The part of `cacheWrite` that was written for an hour, at the higher price. */
  readonly cacheWrite1h: number;
  /** Thinking included. */
  readonly output: number;
}

export const NO_USAGE: Usage = { input: 0, cacheRead: 0, cacheWrite: 0, cacheWrite1h: 0, output: 0 };

function countAt(value: unknown, ...path: readonly string[]): number | undefined {
  const found = path.reduce((inner, key) => (isObject(inner) ? inner[key] : undefined), value);
  return typeof found === 'number' && found >= 0 ? found : undefined;
}

/** For providers whose input count includes the cached tokens. */
function fromTotal(total: number | undefined, cacheRead = 0, cacheWrite = 0): Partial<Usage> {
  return total === undefined ? {} : { input: Math.max(0, total - cacheRead - cacheWrite), cacheRead, cacheWrite };
}

function openai(usage: unknown, input: string, output: string): Partial<Usage> {
  const read = countAt(usage, `${input}_details`, 'cached_tokens') ?? countAt(usage, 'prompt_cache_hit_tokens');
  const written = countAt(usage, `${input}_details`, 'cache_write_tokens');
  return { ...fromTotal(countAt(usage, input), read, written), output: countAt(usage, output) };
}

const hourWrites = (usage: unknown): number | undefined =>
  countAt(usage, 'cache_creation', 'ephemeral_1h_input_tokens');

const READERS: Readonly<Record<string, (value: Json) => Partial<Usage>>> = {
  anthropic({ message, usage = (message as Json | undefined)?.usage }) {
    return {
      input: countAt(usage, 'input_tokens'),
      cacheRead: countAt(usage, 'cache_read_input_tokens'),
      cacheWrite: countAt(usage, 'cache_creation_input_tokens'),
      cacheWrite1h: hourWrites(usage),
      output: countAt(usage, 'output_tokens'),
    };
  },
  'openai-chat': ({ usage }) => openai(usage, 'prompt_tokens', 'completion_tokens'),
  'openai-responses': ({ response, usage = (response as Json | undefined)?.usage }) =>
    openai(usage, 'input_tokens', 'output_tokens'),
  gemini({ usageMetadata: usage }) {
    const [said, thought] = ['candidatesTokenCount', 'thoughtsTokenCount'].map((key) => countAt(usage, key));
    return {
      ...fromTotal(countAt(usage, 'promptTokenCount'), countAt(usage, 'cachedContentTokenCount')),
      output: (said ?? 0) + (thought ?? 0) || undefined,
    };
  },
  'ai-sdk'({ usage }) {
    const [total, read, written] = ['total', 'cacheRead', 'cacheWrite'].map((key) =>
      countAt(usage, 'inputTokens', key),
    );
    return {
      ...fromTotal(total, read, written),
      cacheWrite1h: hourWrites((usage as Json | undefined)?.raw),
      output: countAt(usage, 'outputTokens', 'total'),
    };
  },
  'bedrock-converse'({ metadata, usage = (metadata as Json | undefined)?.usage }) {
    const details = isObject(usage) && Array.isArray(usage.cacheDetails) ? usage.cacheDetails : [];
    const forAnHour = details.find((detail) => detail?.ttl === '1h');
    return {
      input: countAt(usage, 'inputTokens'),
      cacheRead: countAt(usage, 'cacheReadInputTokens'),
      cacheWrite: countAt(usage, 'cacheWriteInputTokens'),
      cacheWrite1h: countAt(forAnHour, 'inputTokens'),
      output: countAt(usage, 'outputTokens'),
    };
  },
  ollama: (value) => ({ input: countAt(value, 'prompt_eval_count'), output: countAt(value, 'eval_count') }),
};

/** The counts that a whole reply or one event of a stream states. A later event's counts replace an earlier one's. */
export function usageIn(format: FormatName, value: Json): Partial<Usage> | undefined {
  const stated = Object.entries(READERS[format]?.(value) ?? {}).filter(([, count]) => count !== undefined);
  return stated.length ? Object.fromEntries(stated) : undefined;
}

export function addUsage(a: Usage, b: Usage): Usage {
  const sum = { ...a };
  for (const key of Object.keys(NO_USAGE) as (keyof Usage)[]) sum[key] += b[key];
  return sum;
}
