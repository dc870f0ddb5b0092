// An upstream is a server that the proxy forwards to. The settings name each one, and no request can name another.
import type { Context } from 'hono';
import { routePath } from 'hono/route';
import { ContextfoldError } from '../errors.ts';
import type { AppEnv, Env } from './env.ts';

const PROVIDERS = {
  '/anthropic/*': 'CONTEXTFOLD_ANTHROPIC_URL',
  '/openai/*': 'CONTEXTFOLD_OPENAI_URL',
  '/gemini/*': 'CONTEXTFOLD_GEMINI_URL',
} as const;
const NAMED = '/upstreams/:name/*';

type ProxyPath = keyof typeof PROVIDERS | typeof NAMED;
export const PROXY_PATHS = [...Object.keys(PROVIDERS), NAMED] as ProxyPath[];

export interface Upstream {
  /** The configured URL. */
  readonly base: string;
  /** Where this request goes: that URL, followed by the rest of the request's path. */
  readonly target: URL;
}

/** The error never quotes the URL, which may hold a key. */
export function checkedUrl(text: string, path: string): URL {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) {
    throw new ContextfoldError('not_configured', 'expected an http or https URL', { path });
  }
  const url = new URL(text);
  if (url.username || url.password) {
    throw new ContextfoldError('not_configured', 'a URL cannot hold a password; have clients send a header', { path });
  }
  return url;
}

/** Reads entries of the form `NAME=URL`, with spaces, commas or line breaks between them. */
function namedUpstreams({ CONTEXTFOLD_UPSTREAMS: setting = '' }: Env = {}): Map<string, URL> {
  const path = 'CONTEXTFOLD_UPSTREAMS';
  const upstreams = new Map<string, URL>();
  const entries = String(setting)
    .replace(/\s*=\s*(?=https?:)/gi, '=')
    .split(/,?\s+|,(?=[\w-]+=|$)/);
  for (const entry of entries.filter(Boolean)) {
    const [, name, url] = /^([\w-]+)=(.*)$/.exec(entry) ?? [];
    if (!name) {
      throw new ContextfoldError('not_configured', 'expected text such as local=http://127.0.0.1:11434', { path });
    }
    if (upstreams.has(name)) throw new ContextfoldError('not_configured', `"${name}" is named twice`, { path });
    upstreams.set(name, checkedUrl(url, `${path}.${name}`));
  }
  return upstreams;
}

function providerUrl(env: Env | undefined, setting: (typeof PROVIDERS)[keyof typeof PROVIDERS]): URL | undefined {
  const text = env?.[setting]?.trim();
  return text ? checkedUrl(text, setting) : undefined;
}

/** Throws what the first request to a badly configured upstream would be told. */
export function checkUpstreams(env: Env): void {
  namedUpstreams(env);
  for (const setting of Object.values(PROVIDERS)) providerUrl(env, setting);
}

function baseOf(c: Context<AppEnv>, path: ProxyPath): URL {
  const base =
    path === NAMED ? namedUpstreams(c.env).get(c.req.param('name') ?? '') : providerUrl(c.env, PROVIDERS[path]);
  if (base) return base;
  const message =
    path === NAMED
      ? 'no upstream has this name; add NAME=URL to CONTEXTFOLD_UPSTREAMS'
      : `the ${path.split('/')[1]} proxy is off; set ${PROVIDERS[path]} to turn it on`;
  throw new ContextfoldError('not_found', message);
}

export function upstreamOf(c: Context<AppEnv>, path: ProxyPath): Upstream {
  const base = baseOf(c, path);
  const { pathname, search } = new URL(c.req.url);
  const ownSegments = routePath(c).split('/').length - 1;
  const target = new URL(base);
  target.pathname = [base.pathname.replace(/\/+$/, ''), ...pathname.split('/').slice(ownSegments)].join('/');
  // A base URL may have a query of its own, as Azure's has for its API version.
  target.search = [base.search.slice(1), search.slice(1)].filter(Boolean).join('&');
  return { base: base.href, target };
}
