import { type Context, Hono } from 'hono';
import * as v from 'valibot';
import { createPipeline, type Pipeline } from '../adapters/pipeline.ts';
import { ContextfoldError } from '../errors.ts';
import { o200k } from '../tokens/o200k.ts';
import { type Authenticate, admit, allowOrigins, authenticateByKey } from './access.ts';
import { compactionRoutes } from './compaction.ts';
import { conversationRoutes } from './conversations/index.ts';
import { describe } from './describe.ts';
import type { AppEnv } from './env.ts';
import { errorBody, handleError } from './errors.ts';
import { logRequests } from './log.ts';
import { accountMemory } from './memory.ts';
import { openApiDocument } from './openapi.ts';
import { proxyRoutes } from './proxy.ts';
import type { Remembering } from './remembering.ts';
import type { StatsStore } from './stats/figures.ts';
import { durableStats } from './stats/object.ts';
import { type StatsOf, statsRoutes } from './stats/routes.ts';
import { PROXY_PATHS } from './upstreams.ts';

export interface AppOptions extends Remembering {
  /** Your own sign-in, in place of the keys in `CONTEXTFOLD_KEYS`. */
  readonly authenticate?: Authenticate;
  /** Takes each request's line of the log. `console.log` by default. */
  readonly log?: (line: string) => void;
  /** Where stats are kept, in place of the Durable Objects that are bound as `STATS`. */
  readonly stats?: StatsStore;
  /** @internal Takes each request of the proxy to the provider. `wrap` watches requests through it. */
  readonly pipeline?: Pipeline;
}

const health = describe({ summary: 'Check that the Worker is up', reply: v.object({ ok: v.boolean() }), open: true });

export function noRoute(c: Context<AppEnv>): Response {
  return handleError(new ContextfoldError('not_found', 'no such route; /openapi.json lists them'), c);
}

/**
 * The whole API as a Hono app. Serve it as it is, or mount it in an app of your own.
 *
 * @example
 * app.route('/contextfold', createApp());
 */
export function createApp(options: AppOptions = {}): Hono<AppEnv> {
  const { authenticate = authenticateByKey, log, stats, pipeline = createPipeline(o200k), ...remembering } = options;
  const statsOf: StatsOf = (c) => stats ?? (c.env?.STATS && durableStats(c.env.STATS));
  const app = new Hono<AppEnv>().onError(handleError).notFound(noRoute);
  app.get('/health', health, (c) => c.json({ ok: true }));
  app.get('/openapi.json', (c) => c.json(openApiDocument(app.routes, c.req.path.replace(/\/openapi\.json$/, ''))));

  // Only our own paths are guarded, so that a host app's routes beside them are left alone.
  const stateless = new Set(compactionRoutes.routes.map(({ path }) => `/v1${path}`));
  for (const path of [...stateless, '/v1/conversations/*', '/v1/stats', ...PROXY_PATHS]) {
    app.use(path, logRequests(log), allowOrigins, admit(authenticate), accountMemory);
  }
  app.route('/v1', compactionRoutes);
  app.route('/v1/conversations', conversationRoutes);
  app.route('/v1/stats', statsRoutes(statsOf));
  app.route('/', proxyRoutes({ pipeline, statsOf, remembering }));

  const wrongMethod = errorBody(new ContextfoldError('invalid_request', 'this route takes a POST with a JSON body'));
  for (const path of stateless) app.all(path, (c) => c.json(wrongMethod, 405, { allow: 'POST' }));
  return app;
}
