// The requests in an isolate share its 128 MB, and one takes several times its body. So large bodies take turns.
import type { Context, MiddlewareHandler } from 'hono';
import { ContextfoldError } from '../errors.ts';
import type { AppEnv } from './env.ts';

/** A smaller body never waits. */
export const LARGE_BYTES = 2 * 2 ** 20;
const ROOM_BYTES = 20 * 2 ** 20;
const PATIENCE_MS = 60_000;
/** The runtime can drop a request without running its `finally`, so a claim lapses by itself. */
const CLAIM_MS = 45_000;
const POLL_MS = 50;

/** By each request's line in the log, which is the one object that lasts as long as the request and holds no body. */
const claims = new Map<object, { readonly bytes: number; readonly until: number }>();

function claimed(): number {
  for (const [request, { until }] of claims) if (until <= Date.now()) claims.delete(request);
  return [...claims.values()].reduce((sum, { bytes }) => sum + bytes, 0);
}

/** Polls, because the runtime takes a request that waits only on another request's promise for one that hangs. */
export async function waitForRoom(c: Context<AppEnv>, bytes: number): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (claimed() + bytes > ROOM_BYTES) {
    if (Date.now() >= deadline) {
      c.header('retry-after', '10');
      throw new ContextfoldError('rate_limited', 'too many large bodies are under way at once; try again shortly');
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  claims.set(c.var.log, { bytes, until: Date.now() + CLAIM_MS });
}

/** Gives a request's room back once its reply begins. */
export const freeRoom: MiddlewareHandler<AppEnv> = async (c, next) => {
  try {
    await next();
  } finally {
    claims.delete(c.var.log);
  }
};
