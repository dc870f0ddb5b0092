// The server behind a wrapped client. Its upstreams are the ones that the client would have used.
import { AsyncLocalStorage } from 'node:async_hooks';
import { join } from 'node:path';
import { Hono } from 'hono';
import { createPipeline, type Pipeline } from '../../adapters/pipeline.ts';
import { o200k } from '../../tokens/o200k.ts';
import type { AppEnv, Env } from '../../worker/env.ts';
import { handleError } from '../../worker/errors.ts';
import type { StatsStore } from '../../worker/stats/figures.ts';
import { checkedUrl } from '../../worker/upstreams.ts';
import { localApp } from '../server/app.ts';
import { type Listening, listen } from '../server/listen.ts';
import { rememberingIn } from '../server/state-files.ts';
import { statsIn } from '../server/stats-files.ts';
import type { Upstream, Wrapped, Wrapping } from './client.ts';
import { cutNotice } from './lines.ts';
import type { LiveView } from './live.ts';
import type { Watch } from './watch.ts';

export interface ProxySetUp {
  readonly env: Env;
  readonly state: string;
  readonly watch: Watch;
  readonly live: LiveView;
  /** The client can only be launched once the proxy has an address. It sends nothing before that. */
  client(): Pick<Wrapped, 'limit' | 'notify'>;
}

export interface ClientProxy extends Listening, Pick<Wrapping, 'route'> {
  /** Settles when the work that outlasts replies, such as a summary that is being written, is done. */
  idle(): Promise<void>;
}

/** One request of the client's, which the pipeline sees only as a body. */
interface Exchange {
  readonly headers: Headers;
  notice?: string;
}

export async function startProxy({ env, state, watch, live, client }: ProxySetUp): Promise<ClientProxy> {
  const exchanges = new AsyncLocalStorage<Exchange>();
  const pending = new Set<Promise<unknown>>();
  function waitUntil(work: Promise<unknown>): void {
    const settled: Promise<unknown> = Promise.allSettled([work]).then(() => pending.delete(settled));
    pending.add(settled);
  }

  const compactAndSend = createPipeline(o200k);
  const pipeline: Pipeline = async (incoming, send) => {
    const exchange = exchanges.getStore() as Exchange;
    const { settings, request } = incoming;
    const limit = await client().limit?.(String(incoming.model ?? request.model), exchange.headers);
    const clientLimit = settings.options.clientLimit ?? (limit && limit >= 1 ? Math.floor(limit) : undefined);
    const own = { ...settings, waitUntil, options: { ...settings.options, clientLimit } };
    const reply = await compactAndSend({ ...incoming, settings: own }, send);
    const { call, report } = reply;
    if (report && watch.addReply(call, report)) exchange.notice = cutNotice(report, server.url + live.path);
    return reply;
  };

  const files = statsIn(join(state, 'stats'));
  const stats: StatsStore = {
    ...files,
    add(caller, row) {
      watch.addFigures(row);
      return files.add(caller, row);
    },
  };
  // With one end user, a conversation's record outlives a renewed token, a new session id and a changed system text.
  const app = localApp({ ...rememberingIn(state), endUser: 'local', stats, pipeline });

  async function relay(request: Request, name: string, { baseUrl, headers = {} }: Upstream): Promise<Response> {
    for (const [header, value] of Object.entries(headers)) request.headers.set(header, value);
    const exchange: Exchange = { headers: request.headers };
    const forRequest = { ...env, CONTEXTFOLD_UPSTREAMS: `${name}=${baseUrl}` };
    const response = await exchanges.run(exchange, () => app.fetch(request, forRequest));
    // A request that the provider refused will come again, and is announced then.
    if (exchange.notice && response.ok) client().notify?.(exchange.notice, request.headers, response.headers);
    return response;
  }

  const upstreams = new Map<string, (request: Request) => Upstream | Promise<Upstream>>();
  const relaying = new Hono<AppEnv>().onError(handleError).all('*', async ({ req }) => {
    const name = req.path.split('/')[2];
    const upstreamOf = upstreams.get(name);
    return upstreamOf ? relay(req.raw, name, await upstreamOf(req.raw)) : app.fetch(req.raw, {});
  });
  const front = new Hono().route('/', live.routes).route('/', relaying);
  const server: Listening = await listen((request) => front.fetch(request), 0);

  return {
    ...server,
    route(upstream) {
      const name = crypto.randomUUID();
      if (typeof upstream === 'string') {
        const { href } = checkedUrl(upstream.trim(), "the client's base URL");
        upstreams.set(name, () => ({ baseUrl: href }));
      } else {
        upstreams.set(name, upstream);
      }
      return `${server.url}/upstreams/${name}`;
    },
    async idle() {
      while (pending.size > 0) await Promise.all(pending);
    },
  };
}
