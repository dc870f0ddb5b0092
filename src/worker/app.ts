import { type Context, Hono } from 'hono';
import * as v from 'valibot';
import { ContextfoldError } from '../errors.ts';
import { type Authenticate, admit, allowOrigins, authenticateByKey } from './access.ts';
import { compactionRoutes } from './compaction.ts';
import { conversationRoutes } from './conversations/index.ts';
import { describe } from './describe.ts';
import type { AppEnv } from './env.ts';
import { errorBody, handleError } from './errors.ts';
import { logRequest } from './log.ts';
import { accountMemory } from './memory.ts';
import { openApiDocument } from './openapi.ts';
import { proxyRoutes, UPSTREAMS } from './proxy.ts';

export interface AppOptions {
  /** Your own sign-in, in place of the keys in `CONTEXTFOLD_KEYS`. */
  readonly authenticate?: Authenticate;
}

const health = describe({ summary: 'Check that the Worker is up', reply: v.object({ ok: v.boolean() }), open: true });

function noRoute(c: Context<AppEnv>): Response {
  return handleError(new ContextfoldError('not_found', 'no such route; /openapi.json lists them'), c);
}

/**
 * The whole API as a Hono app. Serve it as it is, or mount it in an app of your own.
 *
 * @example
 * app.route('/contextfold', createApp());
 */
export function createApp({ authenticate = authenticateByKey }: AppOptions = {}): Hono<AppEnv> {
  const app = new Hono<AppEnv>().onError(handleError).notFound(noRoute);
  app.get('/health', health, (c) => c.json({ ok: true }));
  app.get('/openapi.json', (c) => c.json(openApiDocument(app.routes, c.req.path.replace(/\/openapi\.json$/, ''))));

  // Only our own paths are guarded, so that a host app's routes beside them are left alone.
  const stateless = new Set(compactionRoutes.routes.map(({ path }) => `/v1${path}`));
  const proxied = Object.keys(UPSTREAMS).map((provider) => `/${provider}/*`);
  for (const path of [...stateless, '/v1/conversations/*', ...proxied]) {
    app.use(path, logRequest, allowOrigins, admit(authenticate), accountMemory);
  }
  app.route('/v1', compactionRoutes);
  app.route('/v1/conversations', conversationRoutes);
  app.route('/', proxyRoutes());

  const wrongMethod = errorBody(new ContextfoldError('invalid_request', 'this route takes a POST with a JSON body'));
  for (const path of stateless) app.all(path, (c) => c.json(wrongMethod, 405, { allow: 'POST' }));
  return app;
}
