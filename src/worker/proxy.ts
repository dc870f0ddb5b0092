// Forwards a provider's API, and compacts the requests that generate.
import { type Context, Hono } from 'hono';
import * as v from 'valibot';
import { compressionOf } from '../adapters/decompress.ts';
import { type Endpoint, endpointOf } from '../adapters/endpoints.ts';
import { sendOverHttp } from '../adapters/http.ts';
import { splitOptions } from '../adapters/options.ts';
import type { Pipeline } from '../adapters/pipeline.ts';
import { ContextfoldError } from '../errors.ts';
import { readBody } from './body.ts';
import { describe } from './describe.ts';
import type { AppEnv } from './env.ts';
import { errorBody } from './errors.ts';
import { withModelAliases } from './model-aliases.ts';
import { headersForClient, headersForProvider, reportHeaders } from './proxy-headers.ts';
import { proxyOptions, takeOptions } from './proxy-options.ts';
import { relayReply } from './proxy-reply.ts';
import { outgoing, passesUnread, refuseAsTooLong } from './proxy-request.ts';
import { hostSettings, type Remembering } from './remembering.ts';
import { RequestStats } from './stats/record.ts';
import type { StatsOf } from './stats/routes.ts';
import { PROXY_PATHS, type Upstream, upstreamOf } from './upstreams.ts';

/** What the proxy keeps from one request to the next. */
interface ProxyState {
  readonly pipeline: Pipeline;
  readonly statsOf: StatsOf;
  readonly remembering: Remembering;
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

/** The provider's response as the client gets it, with `added` among its headers. */
function relayed(c: Context<AppEnv>, response: Response, added: Record<string, string> = {}): Promise<Response> {
  const headers = headersForClient(response.headers);
  for (const [name, value] of Object.entries(added)) headers.set(name, value);
  return relayReply(c, response, headers);
}

async function compactAndForward(
  c: Context<AppEnv>,
  { base, target }: Upstream,
  endpoint: Endpoint,
  { pipeline, statsOf, remembering }: ProxyState,
): Promise<Response> {
  const options = takeOptions(c, target);
  if (passesUnread(c)) {
    c.var.log.code = 'too_large';
    const response = await forward(c, target, headersForProvider(c.req.raw.headers), c.req.raw.body);
    return relayed(c, response, { 'x-contextfold-skipped': 'too_large' });
  }
  const body = await readBody(c, { isHistory: true }).catch((error) => refuseAsTooLong(c, endpoint, error));
  if (body instanceof Response) return body;
  const { signal } = c.req.raw;
  const headers = headersForProvider(c.req.raw.headers);
  if (compressionOf(headers)) headers.delete('content-encoding');
  const stats = new RequestStats(c, statsOf(c), options);
  const { response, report } = await sendOverHttp(withModelAliases(stats.metering(pipeline), c.env), {
    endpoint,
    headers,
    settings: {
      ...splitOptions({
        ...options,
        onReport: stats.onReport,
        onSummary: stats.onSummary,
        onSkip(error) {
          if (error.code === 'too_deep' || error.code === 'too_large') throw error;
          c.var.log.code = error.code;
        },
      }),
      ...hostSettings(c, remembering, options.summaryTimeoutMs),
    },
    endUser: remembering.endUser,
    body,
    scope: `${c.var.caller} ${base}`,
    signal,
    send: (pieces, sent, signal) => forward(c, target, sent, outgoing(c, body, pieces), signal),
  });

  c.set('recorded', stats.record(report, response.ok));
  const { code, unknownModel } = c.var.log;
  return relayed(c, response, report ? reportHeaders(report, unknownModel) : { 'x-contextfold-skipped': String(code) });
}

async function relay(c: Context<AppEnv>, upstream: Upstream, state: ProxyState): Promise<Response> {
  const { method, headers, body } = c.req.raw;
  // Codex takes a 426, and no other status, as the sign to use HTTP at once. After any other it tries again.
  if (headers.get('upgrade')?.toLowerCase() === 'websocket') {
    return c.json(errorBody(new ContextfoldError('invalid_request', 'WebSockets are not relayed; use HTTP')), 426);
  }
  const endpoint = endpointOf(method, upstream.target, headers);
  if (endpoint) return compactAndForward(c, upstream, endpoint, state);
  return relayed(c, await forward(c, upstream.target, headersForProvider(headers), body));
}

export function proxyRoutes(state: ProxyState): Hono<AppEnv> {
  const routes = new Hono<AppEnv>();
  const theirs = v.pipe(v.looseObject({}), v.description("As the provider's own API has it."));
  const summary = 'Compact a request and forward it to the upstream';
  for (const path of PROXY_PATHS) {
    routes.post(path, describe({ summary, query: proxyOptions, body: theirs, reply: theirs }));
    routes.all(path, (c) => relay(c, upstreamOf(c, path), state));
  }
  return routes;
}
