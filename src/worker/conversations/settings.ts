import { anthropicSummariser, openAiSummariser, type Summariser } from '../../conversation/index.ts';
import { ContextfoldError } from '../../errors.ts';

/** The binding and the settings of stored conversations. docs/conversations.md describes each. */
export interface ConversationBindings {
  readonly CONVERSATIONS?: { getByName(name: string): { fetch(url: string, init: RequestInit): Promise<Response> } };
  readonly CONTEXTFOLD_SUMMARISER?: string;
  readonly CONTEXTFOLD_SUMMARISER_MODEL?: string;
  readonly CONTEXTFOLD_SUMMARISER_URL?: string;
  readonly CONTEXTFOLD_SUMMARISER_KEY?: string;
  readonly CONTEXTFOLD_SUMMARISER_WINDOW?: string | number;
  readonly CONTEXTFOLD_SUMMARISER_TIMEOUT_MS?: string | number;
}

const SUMMARISERS = new Map([
  ['anthropic', anthropicSummariser],
  ['openai', openAiSummariser],
]);
const SETTING_OF: Readonly<Record<string, string>> = {
  model: 'MODEL',
  baseUrl: 'URL',
  apiKey: 'KEY',
  window: 'WINDOW',
  timeoutMs: 'TIMEOUT_MS',
};

const numberOf = (setting: string | number | undefined): number | undefined => (setting ? Number(setting) : undefined);

/** The summariser that the operator configured, or none for the default. No request can name an endpoint or a key. */
export function configuredSummariser(env: ConversationBindings): Summariser | undefined {
  const options = {
    model: env.CONTEXTFOLD_SUMMARISER_MODEL?.trim() ?? '',
    baseUrl: env.CONTEXTFOLD_SUMMARISER_URL || undefined,
    apiKey: env.CONTEXTFOLD_SUMMARISER_KEY || undefined,
    window: numberOf(env.CONTEXTFOLD_SUMMARISER_WINDOW),
    timeoutMs: numberOf(env.CONTEXTFOLD_SUMMARISER_TIMEOUT_MS),
  };
  const kind = env.CONTEXTFOLD_SUMMARISER?.trim().toLowerCase();
  if (kind === 'extractive' || (!kind && !Object.values(options).some(Boolean))) return undefined;
  const create = SUMMARISERS.get(kind ?? '');
  if (!create) {
    throw new ContextfoldError('not_configured', 'set CONTEXTFOLD_SUMMARISER to extractive, openai or anthropic');
  }
  try {
    return create(options);
  } catch (cause) {
    if (!ContextfoldError.is(cause)) throw cause;
    const message = `CONTEXTFOLD_SUMMARISER_${SETTING_OF[cause.path]} is missing or not valid`;
    throw new ContextfoldError('not_configured', message, { cause });
  }
}
