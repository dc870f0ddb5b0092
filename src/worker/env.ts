import type { ErrorCode } from '../errors.ts';
import type { ConversationBindings } from './conversations/index.ts';
import type { StatsBinding } from './stats/object.ts';
import type { SummaryBindings } from './summaries.ts';

/** The Worker's bindings and settings. docs/deploying.md describes each. */
export interface Env extends ConversationBindings, SummaryBindings {
  readonly CONTEXTFOLD_KEYS?: string;
  readonly CONTEXTFOLD_KEY_HISTORY?: string;
  readonly CONTEXTFOLD_CORS_ORIGINS?: string;
  readonly CONTEXTFOLD_ANTHROPIC_URL?: string;
  readonly CONTEXTFOLD_OPENAI_URL?: string;
  readonly CONTEXTFOLD_GEMINI_URL?: string;
  readonly CONTEXTFOLD_UPSTREAMS?: string;
  readonly CONTEXTFOLD_PROXY_OPTIONS?: string;
  readonly STATS?: StatsBinding;
  readonly CONTEXTFOLD_RATE_LIMITER?: { limit(options: { key: string }): Promise<{ success: boolean }> };
}

/** What a route may add to its line in the log. No field can hold conversation text or a key. */
export interface LogFields {
  bytes?: number;
  model?: string;
  tokensBefore?: number;
  tokensAfter?: number;
  fits?: boolean;
  cut?: boolean;
  observed?: boolean;
  recalls?: number;
  summaries?: number;
  summaryFailed?: boolean;
  /** These four are the provider's own figures. */
  inputTokens?: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
  outputTokens?: number;
  recovered?: 'overflow' | 'thinking' | 'drop-block';
  code?: ErrorCode | 'internal';
  /** The stack frames of an unexpected error. */
  frames?: string[];
}

export interface AppEnv {
  Bindings: Env;
  Variables: {
    /** Who is calling: the SHA-256 of their first key, in hexadecimal. */
    caller: string;
    log: LogFields;
    /** Set by a route whose figures are known only when its reply has ended. The line in the log waits for it. */
    recorded?: Promise<void>;
  };
}

/** The entries of a setting that lists them with commas or spaces. */
export const listOf = (setting = ''): string[] => setting.split(/[\s,]+/).filter(Boolean);
