// Codex takes its base URLs from its configuration, and `-c key=value` overrides any key of that for one run.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { checkedUrl } from '../../../worker/upstreams.ts';
import { PROVIDER_URLS } from '../../server/settings.ts';
import { type Client, type Wrapping, withFlags } from '../client.ts';
import { configOf, homeOf, type Provider } from './config.ts';
import { limitOf } from './limit.ts';
import { ACCOUNT_HEADER, CHATGPT_URL, workspaceRouter } from './workspace.ts';

/** Where a request goes if the configuration does not say. Its headers tell which sign-in it uses. */
function defaultBaseUrl(env: NodeJS.ProcessEnv, headers: Headers): string {
  if (headers.has(ACCOUNT_HEADER)) return CHATGPT_URL;
  // OPENAI_BASE_URL may have been set for another program, so the key that `codex login` stored never goes there.
  const isFromEnv = [env.CODEX_API_KEY, env.OPENAI_API_KEY].some(
    (key) => headers.get('authorization') === `Bearer ${key}`,
  );
  const isStored = !isFromEnv && existsSync(join(homeOf(env), 'auth.json'));
  return (!isStored && env.OPENAI_BASE_URL) || `${PROVIDER_URLS.CONTEXTFOLD_OPENAI_URL}/v1`;
}

function providerOverrides(id: string, { name = id, base_url }: Provider, route: Wrapping['route']): string[] {
  if (!base_url) return [];
  // Codex checks that each provider has a name before it fetches an enterprise's layer, which may be what names it.
  return [`model_providers.${id}.name=${JSON.stringify(name)}`, `model_providers.${id}.base_url=${route(base_url)}`];
}

export const codex: Client = {
  title: 'Codex',
  bypass: 'With --oss, Bedrock or a base URL that an administrator enforces, Codex does not use the proxy.',
  async launch(wrapping) {
    const { args, env, route } = wrapping;
    const config = await configOf(wrapping);
    const baseUrl = config.openai_base_url && checkedUrl(config.openai_base_url.trim(), 'openai_base_url').href;
    const upstreamOf = workspaceRouter(wrapping, config);
    const openai = route((request) => upstreamOf(baseUrl || defaultBaseUrl(env, request.headers), request));
    const overrides = [
      `openai_base_url=${openai}`,
      ...Object.entries(config.model_providers ?? {}).flatMap(([id, provider]) =>
        providerOverrides(id, provider, route),
      ),
      // Compressing a body gains nothing on its way to this machine, and the proxy's limit for such bodies is lower.
      'features.enable_request_compression=false',
    ];
    return {
      args: withFlags(args, ...overrides.flatMap((override) => ['-c', override])),
      env: {},
      limit: limitOf(wrapping, config),
    };
  },
};
