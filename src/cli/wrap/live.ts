// Answers the page that shows a running agent's conversations. Any user of this machine can reach the port, so it takes
// a token. That is only shown to the person, and is in no process's arguments or environment.
import { randomBytes } from 'node:crypto';
import { Hono } from 'hono';
import { bearerAuth } from 'hono/bearer-auth';
import { stringifyJson } from '../../json/stringify.ts';
import type { Conversations } from './conversations.ts';
import type { LiveRun } from './live-data.ts';

export interface LiveView {
  /** The page's path. A browser sends no server the fragment, which holds the token. */
  readonly path: string;
  readonly routes: Hono;
}

export function liveView(conversations: Conversations, run: () => Omit<LiveRun, 'conversations'>): LiveView {
  const token = randomBytes(16).toString('hex');
  const admit = bearerAuth({ token });
  const headers = { 'content-type': 'application/json', 'cache-control': 'no-store' };
  const routes = new Hono()
    .get('/live/run', admit, (c) => c.json({ ...run(), conversations: conversations.list() }, 200, headers))
    .get('/live/conversations/:id', admit, (c) => {
      const latest = conversations.latest(c.req.param('id'));
      return latest ? c.body(stringifyJson(latest), 200, headers) : c.notFound();
    });
  return { path: `/live/#${token}`, routes };
}
