import { Hono } from 'hono';
import { type AppOptions, createApp, noRoute } from '../../worker/app.ts';
import type { AppEnv } from '../../worker/env.ts';
import { authenticateLocally } from '../../worker/local-access.ts';
import { siteRoutes } from './site.ts';

/** The Worker's app behind the rules for a server on this machine, and the pages that Cloudflare would serve beside it. */
export function localApp(options: Omit<AppOptions, 'authenticate'>): Hono<AppEnv> {
  return new Hono<AppEnv>()
    .route('/', createApp({ ...options, authenticate: authenticateLocally }))
    .route('/', siteRoutes())
    .notFound(noRoute);
}
