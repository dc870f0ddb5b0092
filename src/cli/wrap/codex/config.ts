// Codex merges its configuration from the system, the enterprise, the user, the project and its flags. Where each layer
// lies depends on the platform and the account, so its app server is asked for them.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'smol-toml';
import { ContextfoldError } from '../../../errors.ts';
import { answerTo } from '../ask.ts';
import { type Program, readSettings } from '../client.ts';

export interface Provider {
  readonly name?: string;
  readonly base_url?: string;
}

export interface Config {
  readonly openai_base_url?: string;
  readonly chatgpt_base_url?: string;
  readonly model_providers?: Record<string, Provider>;
  readonly model_context_window?: number;
  readonly model_auto_compact_token_limit?: number;
}

interface Layer {
  readonly name: { readonly type: string };
  readonly config: Config;
  /** Set for the layer of a project that is not trusted. */
  readonly disabledReason?: string;
}

const OPTIONS = {
  config: { type: 'string', short: 'c', multiple: true },
  profile: { type: 'string', short: 'p' },
  cd: { type: 'string', short: 'C' },
  'ignore-user-config': { type: 'boolean' },
} as const;

export const homeOf = (env: NodeJS.ProcessEnv): string => env.CODEX_HOME || join(homedir(), '.codex');

/** Another of Codex's commands, with the `-c` flags that the user gave. */
export function subcommand(program: Program, ...words: string[]): Program {
  const { values } = parseArgs({ args: [...program.args], options: OPTIONS, strict: false });
  return { ...program, args: [...words, ...(values.config ?? []).map((override) => `--config=${override}`)] };
}

/** Calls a method of Codex's app server. Gives nothing if the call fails. */
export async function askCodex<Result>(program: Program, method: string, params: object): Promise<Result | undefined> {
  const messages = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'contextfold', version: '1' } } },
    { method: 'initialized' },
    { id: 2, method, params },
  ];
  const server = subcommand(program, 'app-server');
  const { answer } = await answerTo<{ id?: number; result?: Result }>(server, messages, ({ id }) => id === 2);
  return answer?.result;
}

function merged(lower: Config, higher: Config): Config {
  const providers = { ...lower.model_providers };
  for (const [id, provider] of Object.entries(higher.model_providers ?? {}))
    providers[id] = { ...providers[id], ...provider };
  return { ...lower, ...higher, model_providers: providers };
}

/** The configuration that this run would have. It throws if Codex does not say, since a guess could pass a gateway by. */
export async function configOf(program: Program): Promise<Config> {
  const { values } = parseArgs({ args: [...program.args], options: OPTIONS, strict: false });
  const params = { cwd: resolve(String(values.cd ?? '.')), includeLayers: true };
  const { layers } = (await askCodex<{ layers?: Layer[] }>(program, 'config/read', params)) ?? {};
  if (!layers) {
    const message = 'Codex did not give its configuration, so its gateway is not known; `codex doctor` may say why';
    throw new ContextfoldError('not_configured', message);
  }
  // The app server takes neither of the two flags that change the user's layer.
  const profile = values.profile ? readSettings(join(homeOf(program.env), `${values.profile}.config.toml`), parse) : {};
  const configs = layers.toReversed().flatMap(({ name, config, disabledReason }) => {
    if (name.type === 'user') return values['ignore-user-config'] ? [] : [config, profile];
    return disabledReason ? [] : [config];
  });
  return configs.reduce(merged, {});
}
