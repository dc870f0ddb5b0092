import type { Context } from 'hono';
import type { AppEnv } from './env.ts';

/** A Worker is stopped when its reply ends, unless it asks to finish something. Node needs no asking, and Hono throws. */
export function finishAfterReply(c: Context<AppEnv>, work: Promise<unknown>): void {
  try {
    c.executionCtx.waitUntil(work);
  } catch {}
}
