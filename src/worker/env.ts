import { ContextfoldError, type ErrorCode } from '../errors.ts';
import type { ConversationBindings } from './conversations/settings.ts';
import type { StatsBinding } from './stats/object.ts';
import type { SummaryBindings } from './summaries.ts';

/** The Worker's bindings and settings. docs/server.md describes each. */
export interface Env extends ConversationBindings, SummaryBindings {
  readonly CONTEXTFOLD_KEYS?: string;
  readonly CONTEXTFOLD_NAMED_KEYS?: string;
  readonly CONTEXTFOLD_OPERATORS?: string;
  readonly CONTEXTFOLD_KEY_HISTORY?: string;
  readonly CONTEXTFOLD_CORS_ORIGINS?: string;
  readonly CONTEXTFOLD_ANTHROPIC_URL?: string;
  readonly CONTEXTFOLD_OPENAI_URL?: string;
  readonly CONTEXTFOLD_GEMINI_URL?: string;
  readonly CONTEXTFOLD_UPSTREAMS?: string;
  readonly CONTEXTFOLD_MODEL_ALIASES?: string;
  readonly CONTEXTFOLD_PROXY_OPTIONS?: string;
  readonly STATS?: StatsBinding;
  readonly CONTEXTFOLD_RATE_LIMITER?: { limit(options: { key: string }): Promise<{ success: boolean }> };
}

/** What a route may add to its line in the log. No field can hold conversation text or a key. */
export interface LogFields {
  /** The name of the caller's key. */
  caller?: string;
  bytes?: number;
  model?: string;
  /** The model's window is a guess. */
  unknownModel?: boolean;
  budget?: number;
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
    /** The caller may see the stats of all callers. */
    isOperator?: boolean;
    log: LogFields;
    /** Set by a route whose figures are known only when its reply has ended. The line in the log waits for it. */
    recorded?: Promise<void>;
  };
}

/** The entries of a setting that lists them with commas or spaces. */
export const listOf = (setting = ''): string[] => setting.split(/[\s,]+/).filter(Boolean);

/** The entries of such a list that each have the `form` NAME=VALUE. The error quotes none, as one may hold a key. */
export function pairsOf(setting: string | undefined, path: string, form: string): [string, string][] {
  return listOf(setting?.replace(/[ \t]+=[ \t]*/g, '=')).map((entry, index) => {
    // A key in base64 can end in `=`, and must not pass for a name with a value.
    const [, name, value] = /^([^=]+)=([^=].*)$/.exec(entry) ?? [];
    if (name) return [name, value];
    throw new ContextfoldError('not_configured', `entry ${index + 1} is not of the form ${form}`, { path });
  });
}
