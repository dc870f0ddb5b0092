// What `npm start` serves. No setting turns keys off: this file does, and no deployment is built from it.
import type { Context } from 'hono';
import { ContextfoldError } from '../errors.ts';
import { allowedOrigins, authenticateByKey, KEY_HEADER } from './access.ts';
import { createApp } from './app.ts';
import { discardBody } from './body.ts';
import { type AppEnv, type Env, listOf } from './env.ts';
import { withVisibleBreaks } from './visible-breaks.ts';
import { warmUpIsolate } from './warm-up.ts';

const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;
const DRAIN_MS = 1000;

/** Listening on loopback keeps other machines out, but not the pages that are open in the user's browser. */
function authenticate(c: Context<AppEnv>): string | Promise<string> {
  if (listOf(c.env.CONTEXTFOLD_KEYS).length) return authenticateByKey(c);
  // A page whose name was rebound to this address still sends that name.
  const host = c.req.header('host') ?? '';
  if (!LOOPBACK.test(host)) {
    throw new ContextfoldError('unauthorized', 'with no CONTEXTFOLD_KEYS set, only localhost and 127.0.0.1 are served');
  }
  // A form or an image needs no preflight. Browsers name the page in Origin, or at least say that it is another's.
  const origin = c.req.header('origin');
  const isOwn = origin
    ? origin === `http://${host}` || allowedOrigins(c).includes(origin)
    : !/^(cross|same)-site$/.test(c.req.header('sec-fetch-site') ?? '');
  if (!isOwn) {
    const message = 'with no CONTEXTFOLD_KEYS set, a page must have its origin named in CONTEXTFOLD_CORS_ORIGINS';
    throw new ContextfoldError('unauthorized', message);
  }
  return c.req.header(KEY_HEADER) || 'local';
}

warmUpIsolate();
const app = createApp({ authenticate });

export { ConversationObject } from './conversations/index.ts';
export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    const response = await app.fetch(request, env);
    // With no edge in front of it, workerd closes a connection whose request was refused unread. The client then loses
    // the refusal, or the next request that it sends on that connection.
    if (!response.ok) await discardBody(request, DRAIN_MS);
    return withVisibleBreaks(request, response);
  },
};
