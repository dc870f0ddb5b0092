// Forwards a provider's API, and compacts the requests that generate.
import { type Context, Hono } from 'hono';
import { routePath } from 'hono/route';
import * as v from 'valibot';
import { endpointOf } from '../adapters/endpoints.ts';
import { sendOverHttp } from '../adapters/http.ts';
import { adapterDataOptions, splitOptions } from '../adapters/options.ts';
import { createPipeline, type Pipeline } from '../adapters/pipeline.ts';
import { ContextfoldError } from '../errors.ts';
import { dataOptions } from '../options.ts';
import { readBody } from './body.ts';
import { describe } from './describe.ts';
import type { AppEnv } from './env.ts';
import { headersForClient, headersForProvider, reportHeaders } from './proxy-headers.ts';
import { relayReply } from './proxy-reply.ts';
import { outgoing, refuseAsTooLong } from './proxy-request.ts';
import { OPTIONS_HEADER, type Options, parseOptions } from './query.ts';

export const UPSTREAMS = {
  anthropic: 'CONTEXTFOLD_ANTHROPIC_URL',
  openai: 'CONTEXTFOLD_OPENAI_URL',
  gemini: 'CONTEXTFOLD_GEMINI_URL',
} as const;
type Provider = keyof typeof UPSTREAMS;

const proxyOptions = { ...dataOptions, ...adapterDataOptions };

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

function configuredOptions(c: Context<AppEnv>): Options<typeof proxyOptions> {
  try {
    return parseOptions(proxyOptions, c.env?.CONTEXTFOLD_PROXY_OPTIONS);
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
  const isOurs = (pair: string): boolean => Object.hasOwn(proxyOptions, pair.split(/[=.]/)[0]);
  target.search = pairs.filter((pair) => !isOurs(pair)).join('&');
  return pairs.filter(isOurs).join('&');
}

async function forward(
  c: Context<AppEnv>,
  target: URL,
  headers: Headers,
  body: BodyInit | null,
  signal = c.req.raw.signal,
): Promise<Response> {
  const { method } = c.req.raw;
  try {
    // A redirect that was followed here would take the provider's key to a host that nobody configured.
    return await fetch(target, { method, headers, body, signal, redirect: 'manual', duplex: 'half' } as RequestInit);
  } catch (cause) {
    if (signal.aborted) throw new ContextfoldError('cancelled', 'the client hung up', { cause });
    throw new ContextfoldError('upstream', 'the provider could not be reached', { cause });
  }
}

async function relay(c: Context<AppEnv>, provider: Provider, pipeline: Pipeline): Promise<Response> {
  const target = targetOf(c, provider);
  const headers = headersForProvider(c.req.raw.headers);
  const endpoint = endpointOf(c.req.method, target, headers);
  const added: Record<string, string> = {};
  const body =
    endpoint && (await readBody(c, { isHistory: true }).catch((error) => refuseAsTooLong(c, endpoint, error)));
  if (body instanceof Response) return body;
  const { response, report } = !body
    ? { response: await forward(c, target, headers, c.req.raw.body), report: undefined }
    : await sendOverHttp(pipeline, {
        endpoint,
        headers,
        settings: splitOptions({
          ...configuredOptions(c),
          ...parseOptions(proxyOptions, c.req.header(OPTIONS_HEADER), takeOptions(target)),
          onSkip(error) {
            if (error.code === 'too_deep' || error.code === 'too_large') throw error;
            c.var.log.code = error.code;
            added['x-contextfold-skipped'] = error.code;
          },
        }),
        body,
        scope: `${c.var.caller} ${provider}`,
        signal: c.req.raw.signal,
        send: (pieces, sent, signal) => forward(c, target, sent, outgoing(c, body, pieces), signal),
      });
  if (report) {
    const { tokensBefore, tokensAfter, fits, recovered } = report;
    Object.assign(c.var.log, { tokensBefore, tokensAfter, fits, recovered });
    Object.assign(added, reportHeaders(report));
  }
  const relayed = headersForClient(response.headers);
  for (const [name, value] of Object.entries(added)) relayed.set(name, value);
  return relayReply(c, response, relayed);
}

export function proxyRoutes(): Hono<AppEnv> {
  const routes = new Hono<AppEnv>();
  const pipeline = createPipeline();
  const theirs = v.pipe(v.looseObject({}), v.description("As the provider's own API has it."));
  for (const provider of Object.keys(UPSTREAMS) as Provider[]) {
    const summary = `Compact a request and forward it to ${UPSTREAMS[provider]}`;
    routes.post(`/${provider}/*`, describe({ summary, query: proxyOptions, body: theirs, reply: theirs }));
    routes.all(`/${provider}/*`, (c) => relay(c, provider, pipeline));
  }
  return routes;
}
