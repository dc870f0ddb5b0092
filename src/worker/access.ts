// Who may call: keys, browser origins and the rate limit.
import type { Context, MiddlewareHandler } from 'hono';
import { cors } from 'hono/cors';
import { ContextfoldError } from '../errors.ts';
import { type AppEnv, listOf } from './env.ts';
import { firstKey } from './key-history.ts';
import { digest, keysOf } from './keys.ts';

export const KEY_HEADER = 'x-contextfold-key';

/** Returns a name for the caller, which decides whose conversations they see, or nothing to refuse them. */
export type Authenticate = (c: Context<AppEnv>) => string | undefined | Promise<string | undefined>;

export async function authenticateByKey(c: Context<AppEnv>): Promise<string> {
  const keys = keysOf(c.env);
  if (!keys.length) {
    const message = 'this Worker has no key yet; set one with `npx wrangler secret put CONTEXTFOLD_KEYS`';
    throw new ContextfoldError('not_configured', message);
  }
  const key = c.req.header(KEY_HEADER);
  if (!key) throw new ContextfoldError('unauthorized', `send this Worker's key in the ${KEY_HEADER} header`);
  // How long a comparison of digests takes says nothing about the key.
  const [given, ...known] = await Promise.all([key, ...keys.map((each) => each.key)].map(digest));
  if (!known.includes(given)) throw new ContextfoldError('unauthorized', `the key in ${KEY_HEADER} is not known`);
  const { name, isOperator } = keys[known.indexOf(given)];
  c.var.log.caller = name;
  c.set('isOperator', isOperator);
  return firstKey(key, c.env.CONTEXTFOLD_KEY_HISTORY);
}

export function admit(authenticate: Authenticate): MiddlewareHandler<AppEnv> {
  return async (c, next) => {
    const name = await authenticate(c);
    if (!name) throw new ContextfoldError('unauthorized', 'this caller is not known');
    c.set('caller', await digest(name));
    const outcome = await c.env?.CONTEXTFOLD_RATE_LIMITER?.limit({ key: c.var.caller });
    if (outcome?.success === false) {
      c.header('retry-after', '60');
      throw new ContextfoldError('rate_limited', 'too many requests with this key; try again within a minute');
    }
    await next();
  };
}

/** Origins as browsers send them, which is without the slash that a copied address ends in. */
export function allowedOrigins(c: Context<AppEnv>): string[] {
  return listOf(c.env?.CONTEXTFOLD_CORS_ORIGINS).map((origin) => origin.toLowerCase().replace(/\/$/, ''));
}

export const allowOrigins: MiddlewareHandler<AppEnv> = cors({
  origin: (origin, c) => allowedOrigins(c).find((allowed) => allowed === origin || allowed === '*'),
  exposeHeaders: ['*'],
  maxAge: 3600,
});
