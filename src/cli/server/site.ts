// Serves the built pages as Cloudflare's static assets would, with the headers that their `_headers` file names.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import type { AppEnv } from '../../worker/env.ts';
import { packageFile } from '../package-file.ts';

/** A line that starts a path begins a rule. Under it, `Name: value` sets a header and `! Name` takes one away. */
function headersFor(rules: string, path: string): Headers {
  const headers = new Headers();
  let applies = false;
  for (const line of rules.split('\n').map((text) => text.trim())) {
    const [name, value] = line.split(/:\s*(.*)/);
    if (line.startsWith('/')) applies = line.endsWith('*') ? path.startsWith(line.slice(0, -1)) : path === line;
    else if (!applies || !line || line.startsWith('#')) continue;
    else if (line.startsWith('!')) headers.delete(line.slice(1).trim());
    else headers.append(name, value);
  }
  return headers;
}

export function siteRoutes(): Hono<AppEnv> {
  const root = packageFile('build/web');
  const rules = readFileSync(join(root, '_headers'), 'utf8');
  const serveFile = serveStatic({ root });
  return new Hono<AppEnv>()
    .get('/:page{(?:chat|live|stats)}', (c) => c.redirect(`${c.req.path}/`, 307))
    .get('*', async (c, next) => {
      if (c.req.path === '/_headers') return next();
      for (const [name, value] of headersFor(rules, c.req.path)) c.header(name, value);
      return serveFile(c, next);
    });
}
