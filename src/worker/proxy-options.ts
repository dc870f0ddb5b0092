// The options of a proxied request: those of the settings, then of its header, then of its query string.
import type { Context } from 'hono';
import { adapterDataOptions } from '../adapters/options.ts';
import { dataOptions } from '../described-options.ts';
import { ContextfoldError } from '../errors.ts';
import type { AppEnv, Env } from './env.ts';
import { OPTIONS_HEADER, type Options, parseOptions } from './query.ts';

export const proxyOptions = { ...dataOptions, ...adapterDataOptions };
export type ProxyOptions = Options<typeof proxyOptions>;

export function configuredOptions(env: Env | undefined): ProxyOptions {
  try {
    return parseOptions(proxyOptions, env?.CONTEXTFOLD_PROXY_OPTIONS);
  } catch (cause) {
    throw new ContextfoldError('not_configured', (cause as Error).message, {
      path: 'CONTEXTFOLD_PROXY_OPTIONS',
      cause,
    });
  }
}

/** Takes our options out of the target's query, and leaves the provider's as they were written. */
export function takeOptions(c: Context<AppEnv>, target: URL): ProxyOptions {
  const pairs = target.search.slice(1).split('&');
  const isOurs = (pair: string): boolean => Object.hasOwn(proxyOptions, pair.split(/[=.]/)[0]);
  target.search = pairs.filter((pair) => !isOurs(pair)).join('&');
  const query = pairs.filter(isOurs).join('&');
  return { ...configuredOptions(c.env), ...parseOptions(proxyOptions, c.req.header(OPTIONS_HEADER), query) };
}
