import type { MiddlewareHandler } from 'hono';
import { matchedRoutes } from 'hono/route';
import type { AppEnv } from './env.ts';

/** One line of JSON for each request. It names the route's pattern, as the URL may hold an id, a search or a key. */
export function logRequests(write = (line: string): void => console.log(line)): MiddlewareHandler<AppEnv> {
  return async (c, next) => {
    const started = Date.now();
    c.set('log', {});
    await next();
    const { method } = c.req;
    const routes = matchedRoutes(c);
    const route = (routes.find((entry) => entry.method === method) ?? routes.at(-1))?.path;
    const { status } = c.res;
    const { log, recorded } = c.var;
    const writeLine = (): void => write(JSON.stringify({ method, route, status, ms: Date.now() - started, ...log }));
    if (recorded) void recorded.then(writeLine);
    else writeLine();
  };
}
