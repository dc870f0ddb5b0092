import type { MiddlewareHandler } from 'hono';
import { matchedRoutes } from 'hono/route';
import type { AppEnv } from './env.ts';

/** One line of JSON for each request. It names the route's pattern, as the URL may hold an id, a search or a key. */
export const logRequest: MiddlewareHandler<AppEnv> = async (c, next) => {
  const started = Date.now();
  c.set('log', {});
  await next();
  const { method } = c.req;
  const routes = matchedRoutes(c);
  const route = (routes.find((entry) => entry.method === method) ?? routes.at(-1))?.path;
  console.log(JSON.stringify({ method, route, status: c.res.status, ms: Date.now() - started, ...c.var.log }));
};
