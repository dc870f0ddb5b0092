// What every saving is measured against: the client alone. It sends its whole history until that passes its limit, and
// then pays for a summary and starts again from it. All sizes are in the provider's tokens.
import type { Family } from '../models/families.ts';
import type { Model } from '../models/model.ts';

/** Where each maker's own agent compacts on a model with a large window: Claude Code, Codex and Gemini CLI. */
const AGENT_LIMITS: Partial<Record<Family, number>> = { claude: 367_000, openai: 244_800, gemini: 524_288 };
/** In a smaller window, agents compact at about this share of it. */
const WINDOW_SHARE = 0.835;
/** The length of a client's summary, which is a few pages. A small limit allows it a tenth at most. */
const SUMMARY_TOKENS = 5000;

/**
 * The size past which the client compacts: the `known` one, or that of the maker's own agent. A client that has let a
 * larger request than that go by evidently waits for the model's window, or never compacts.
 */
export function clientLimitOf({ family, maxInput }: Model, largestSent: number, known?: number): number {
  const usual = Math.min(AGENT_LIMITS[family] ?? maxInput, Math.round(maxInput * WINDOW_SHARE));
  return [known ?? usual, maxInput].find((limit) => limit >= largestSent) ?? Number.MAX_SAFE_INTEGER;
}

export interface Client {
  /** It compacts after a request of more tokens than this. */
  readonly limit: number;
  /** Its system text and tools, which outlast its compaction. */
  readonly fixedTokens: number;
  /** As much of those as the cache still holds afterwards. */
  readonly keptTokens: number;
}

export interface AloneRequest {
  readonly tokens: number;
  /** The tokens at its start that a warm cache holds. */
  readonly reusable: number;
  /** The length of the summary, if the client compacted just before it. To write that, it read its last request again. */
  readonly summaryTokens?: number;
}

const summaryTokensOf = ({ limit }: Client): number => Math.min(SUMMARY_TOKENS, Math.round(limit / 10));

/** The size from which the client starts again. */
const restartOf = (client: Client): number => client.fixedTokens + summaryTokensOf(client);

const compactsAfter = (client: Client, tokens: number): boolean =>
  tokens > client.limit && restartOf(client) < client.limit;

/** The client's next request after one of `last` tokens, when the conversation has grown by `growth`. */
export function nextAlone(client: Client, last: number, growth: number): AloneRequest {
  if (compactsAfter(client, last)) {
    const tokens = restartOf(client) + Math.max(0, growth);
    return { tokens, reusable: client.keptTokens, summaryTokens: summaryTokensOf(client) };
  }
  // A conversation shrinks when the user goes back in it, perhaps to before the client's summary.
  const tokens = Math.max(last + growth, Math.min(last, restartOf(client)));
  return { tokens, reusable: Math.min(last, tokens) };
}

/** The size of the client's request in a conversation that is first seen midway, whose whole history has `tokens`. */
export function joinedAlone(client: Client, tokens: number): number {
  if (!compactsAfter(client, tokens)) return tokens;
  return restartOf(client) + ((tokens - client.limit) % (client.limit - restartOf(client)));
}
