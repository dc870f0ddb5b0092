// Forwards a provider's API, and compacts the requests that generate.
import { type Context, Hono } from 'hono';
import { routePath } from 'hono/route';
import * as v from 'valibot';
import { endpointOf } from '../adapters/endpoints.ts';
import { payloadOf, sendOverHttp } from '../adapters/http.ts';
import { Lessons } from '../adapters/lessons.ts';
import { ContextfoldError } from '../errors.ts';
import { dataOptions } from '../options.ts';
import { JSON_LIMITS, readBytes } from './body.ts';
import { describe } from './describe.ts';
import type { AppEnv } from './env.ts';
import { relayEvents } from './proxy-events.ts';
import { headersForClient, headersForProvider, reportHeaders } from './proxy-headers.ts';
import { OPTIONS_HEADER, type Options, parseOptions } from './query.ts';

export const UPSTREAMS = {
  anthropic: 'CONTEXTFOLD_ANTHROPIC_URL',
  openai: 'CONTEXTFOLD_OPENAI_URL',
  gemini: 'CONTEXTFOLD_GEMINI_URL',
} as const;
type Provider = keyof typeof UPSTREAMS;

/** The request chooses only what follows the configured URL. */
function targetOf(c: Context<AppEnv>, provider: Provider): URL {
  const setting = UPSTREAMS[provider];
  const base = c.env?.[setting]?.trim();
  if (!base) throw new ContextfoldError('not_found', `the ${provider} proxy is off; set ${setting} to turn it on`);
  if (!/^https?:\/\//i.test(base) || !URL.canParse(base)) {
    throw new ContextfoldError('not_configured', 'expected an http or https URL', { path: setting });
  }
  const { pathname, search } = new URL(c.req.url);
  const ownSegments = routePath(c).split('/').length - 1;
  const target = new URL(base);
  target.pathname = [target.pathname.replace(/\/+$/, ''), ...pathname.split('/').slice(ownSegments)].join('/');
  target.search = search;
  return target;
}

function configuredOptions(c: Context<AppEnv>): Options<typeof dataOptions> {
  try {
    return parseOptions(dataOptions, c.env?.CONTEXTFOLD_PROXY_OPTIONS);
  } catch (cause) {
    throw new ContextfoldError('not_configured', (cause as Error).message, {
      path: 'CONTEXTFOLD_PROXY_OPTIONS',
      cause,
    });
  }
}

/** Takes our options out of the query, and leaves the provider's as they were written. */
function takeOptions(target: URL): string {
  const pairs = target.search.slice(1).split('&');
  const isOurs = (pair: string): boolean => Object.hasOwn(dataOptions, pair.split(/[=.]/)[0]);
  target.search = pairs.filter((pair) => !isOurs(pair)).join('&');
  return pairs.filter(isOurs).join('&');
}

async function forward(c: Context<AppEnv>, target: URL, headers: Headers, body: BodyInit | null): Promise<Response> {
  const { method, signal } = c.req.raw;
  try {
    // A redirect that was followed here would take the provider's key to a host that nobody configured.
    return await fetch(target, { method, headers, body, signal, redirect: 'manual', duplex: 'half' } as RequestInit);
  } catch (cause) {
    if (signal.aborted) throw new ContextfoldError('cancelled', 'the client hung up', { cause });
    throw new ContextfoldError('upstream', 'the provider could not be reached', { cause });
  }
}

async function relay(c: Context<AppEnv>, provider: Provider, lessons: Lessons): Promise<Response> {
  const target = targetOf(c, provider);
  const headers = headersForProvider(c.req.raw.headers);
  const endpoint = endpointOf(c.req.method, target, headers);
  const added: Record<string, string> = {};
  const response = !endpoint
    ? await forward(c, target, headers, c.req.raw.body)
    : await sendOverHttp({
        endpoint,
        headers,
        options: {
          ...configuredOptions(c),
          ...parseOptions(dataOptions, c.req.header(OPTIONS_HEADER), takeOptions(target)),
        },
        payload: await readBytes(c).then(payloadOf),
        limits: JSON_LIMITS,
        lessons,
        scope: `${c.var.caller} ${provider}`,
        send: (payload, sent) => forward(c, target, sent, payload),
        onReport(report) {
          const { tokensBefore, tokensAfter, fits, recovered } = report;
          Object.assign(c.var.log, { tokensBefore, tokensAfter, fits, recovered });
          Object.assign(added, reportHeaders(report));
        },
        onSkip(error) {
          if (error.code === 'too_deep' || error.code === 'too_large') throw error;
          c.var.log.code = error.code;
          added['x-contextfold-skipped'] = error.code;
        },
      });
  const relayed = headersForClient(response.headers);
  for (const [name, value] of Object.entries(added)) relayed.set(name, value);
  const isEvents = relayed.get('content-type')?.startsWith('text/event-stream');
  const body = isEvents && response.body ? relayEvents(response.body) : response.body;
  return new Response(body, { status: response.status, headers: relayed });
}

export function proxyRoutes(): Hono<AppEnv> {
  const routes = new Hono<AppEnv>();
  const lessons = new Lessons();
  const theirs = v.pipe(v.looseObject({}), v.description("As the provider's own API has it."));
  for (const provider of Object.keys(UPSTREAMS) as Provider[]) {
    const summary = `Compact a request and forward it to ${UPSTREAMS[provider]}`;
    routes.post(`/${provider}/*`, describe({ summary, query: dataOptions, body: theirs, reply: theirs }));
    routes.all(`/${provider}/*`, (c) => relay(c, provider, lessons));
  }
  return routes;
}
