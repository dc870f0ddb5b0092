// Codex takes its base URLs from config.toml, and `-c key=value` overrides any key of that file for one run.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'smol-toml';
import { PROVIDER_URLS } from '../server/settings.ts';
import { type Client, type Launch, readSettings, withFlags } from './client.ts';

interface Config {
  openai_base_url: string;
  model_providers: Record<string, { base_url?: string }>;
}

const OPTIONS = {
  config: { type: 'string', short: 'c', multiple: true },
  profile: { type: 'string', short: 'p' },
} as const;

const homeOf = (env: NodeJS.ProcessEnv): string => env.CODEX_HOME || join(homedir(), '.codex');

/** Each base URL that the user has set, under its key in the configuration. */
function baseUrlsOf({ args, env }: Launch): Map<string, string> {
  const { values } = parseArgs({ args: [...args], options: OPTIONS, strict: false });
  const home = homeOf(env);
  const files = ['/etc/codex/config.toml', join(home, 'config.toml')];
  if (values.profile) files.push(join(home, `${values.profile}.config.toml`));
  const layers = [...files.map((file) => readSettings<Config>(file, parse)), ...(values.config ?? []).map(overrideOf)];

  const urls = new Map<string, string>();
  for (const { openai_base_url, model_providers = {} } of layers) {
    if (openai_base_url) urls.set('openai_base_url', openai_base_url);
    for (const [name, { base_url }] of Object.entries(model_providers)) {
      if (base_url) urls.set(`model_providers.${name}.base_url`, base_url);
    }
  }
  return urls;
}

/** Codex reads the value of a `-c` as TOML, or else as plain text. One that is neither is for Codex to refuse. */
function overrideOf(override: string | boolean): Partial<Config> {
  const [key, value = ''] = String(override).split(/=(.*)/s);
  for (const text of [value, JSON.stringify(value.trim())]) {
    try {
      return parse(`${key} = ${text}`);
    } catch {}
  }
  return {};
}

/** Where a request goes if the configuration does not say. Its headers tell which sign-in it uses. */
function defaultUpstream(env: NodeJS.ProcessEnv, headers: Headers): string {
  if (headers.has('chatgpt-account-id')) return 'https://chatgpt.com/backend-api/codex';
  // OPENAI_BASE_URL may have been set for another program, so the key that `codex login` stored never goes there.
  const isFromEnv = [env.CODEX_API_KEY, env.OPENAI_API_KEY].some(
    (key) => headers.get('authorization') === `Bearer ${key}`,
  );
  const isStored = !isFromEnv && existsSync(join(homeOf(env), 'auth.json'));
  return (!isStored && env.OPENAI_BASE_URL) || `${PROVIDER_URLS.CONTEXTFOLD_OPENAI_URL}/v1`;
}

export const codex: Client = {
  title: 'Codex',
  bypass: 'With --oss, Bedrock or a base URL in managed settings, Codex does not use the proxy.',
  launch({ args, env, route }) {
    const upstreams = {
      openai_base_url: (headers: Headers) => defaultUpstream(env, headers),
      ...Object.fromEntries(baseUrlsOf({ args, env })),
    };
    const overrides = Object.entries(upstreams).map(([key, upstream]) => `${key}=${route(upstream)}`);
    // Compressing a body gains nothing on its way to this machine, and the proxy's limit for such bodies is lower.
    overrides.push('features.enable_request_compression=false');
    return { args: withFlags(args, ...overrides.flatMap((override) => ['-c', override])), env: {} };
  },
};
