// Who may call a server on this machine. No setting turns keys off: this file does, and no deployment imports it.
import type { Context } from 'hono';
import { ContextfoldError } from '../errors.ts';
import { allowedOrigins, authenticateByKey, KEY_HEADER } from './access.ts';
import type { AppEnv } from './env.ts';
import { keysOf } from './keys.ts';

/** Whether a host, as a URL or the Host header gives it, can only be this machine. */
export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/i.test(host);

/** Listening on loopback keeps other machines out, but not the pages that are open in the user's browser. */
export function authenticateLocally(c: Context<AppEnv>): string | Promise<string> {
  if (keysOf(c.env).length) return authenticateByKey(c);
  // A page whose name was rebound to this address still sends that name.
  const host = c.req.header('host') ?? '';
  if (!isLoopback(host)) {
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
