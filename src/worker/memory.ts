// A request's account of the memory that it holds, from its body's first byte until its reply has been sent.
import type { Context, MiddlewareHandler } from 'hono';
import { ContextfoldError } from '../errors.ts';
import type { JsonBody } from '../json/body.ts';
import { CAPACITY_BYTES, type Claim, claims, freeIdleMemory, LAPSE_MS, mustYield, tryToHold } from './claims.ts';
import type { AppEnv } from './env.ts';

const PATIENCE_MS = 60_000;
const POLL_MS = 20;
/** Outside Workers a timer outlives its request, so a reply that nobody reads must not be waited for without end. */
const LONGEST_HOLD_MS = 30 * 60_000;

interface Account {
  readonly claim: Claim;
  release(): void;
  /** The reply's stream will release it. */
  outlivesHandler?: boolean;
  /** Work that goes on after the reply, and that holds the request until it ends. */
  readonly tasks: Set<Promise<unknown>>;
}

const accounts = new WeakMap<Context<AppEnv>, Account>();

function openAccount(caller: string): Account {
  const opened = Date.now();
  const claim: Claim = { caller, bytes: 0, expected: 0, renewedAt: opened };
  const tasks = new Set<Promise<unknown>>();
  const renewal = setInterval(() => {
    claim.renewedAt = Date.now();
    claims.add(claim);
    if (claim.renewedAt - opened > LONGEST_HOLD_MS) release();
  }, LAPSE_MS / 4);
  // In Node, a timer would keep the process from ending.
  renewal.unref?.();
  function release(): void {
    if (tasks.size) return void Promise.allSettled(tasks).then(release);
    clearInterval(renewal);
    claims.delete(claim);
    claim.idleBody = undefined;
  }
  claims.add(claim);
  return { claim, release, tasks };
}

function accountOf(c: Context<AppEnv>): Account {
  const account = accounts.get(c) ?? openAccount(c.var.caller ?? '');
  accounts.set(c, account);
  return account;
}

/**
 * Sets how much memory this request holds, and waits until there is that much. `expected` is what it will ask for in
 * the end, if that is more. Throws `too_large`, or `rate_limited` after a minute.
 */
export async function reserve(c: Context<AppEnv>, bytes: number, expected = 0): Promise<void> {
  if (bytes > CAPACITY_BYTES) throw new ContextfoldError('too_large', 'this needs more memory than a Worker has');
  const { claim } = accountOf(c);
  const deadline = Date.now() + PATIENCE_MS;
  Object.assign(claim, { expected, wanted: bytes, idleBody: undefined, renewedAt: Date.now() });
  while (!tryToHold(claim, bytes)) {
    if (c.req.raw.signal.aborted) throw new ContextfoldError('cancelled', 'the client hung up');
    if (Date.now() >= deadline || mustYield(claim)) {
      c.header('retry-after', '10');
      throw new ContextfoldError('rate_limited', 'too many large bodies are under way at once; try again shortly');
    }
    // The runtime takes a request that waits only on another request's promise for one that hangs, so this polls.
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  claim.wanted = undefined;
}

/**
 * Says that a body has been sent on and is kept only for a retry or a recall, so that it may be compressed. The request
 * also holds `otherBytes`, which cannot be.
 */
export function setAside(c: Context<AppEnv>, body: JsonBody, otherBytes: number): void {
  const { claim } = accountOf(c);
  Object.assign(claim, { idleBody: body, bytes: body.heldBytes + otherBytes, expected: 0 });
  if (claims.size > 1) freeIdleMemory();
}

/** Keeps the request's memory claimed after its handler returns, until the returned function is called. */
export function holdUntilSent(c: Context<AppEnv>): () => void {
  const account = accounts.get(c);
  if (!account) return () => {};
  account.outlivesHandler = true;
  c.req.raw.signal.addEventListener('abort', account.release);
  return account.release;
}

/** Keeps the request's memory claimed until `work` ends, even if that is after its reply. */
export function holdDuring(c: Context<AppEnv>, work: Promise<unknown>): Promise<unknown> {
  const tasks = accounts.get(c)?.tasks;
  const task: Promise<unknown> = work.finally(() => tasks?.delete(task));
  tasks?.add(task);
  return task;
}

/** Servers neither read nor cancel the body of a reply to HEAD, or to a client that has gone. Its claim would stay. */
function dropUnreadBody(c: Context<AppEnv>): void {
  if (c.req.method !== 'HEAD' && !c.req.raw.signal.aborted) return;
  const { body } = c.res;
  if (!body || c.error) return;
  c.res = new Response(null, c.res);
  body.cancel().catch(() => {});
}

export const accountMemory: MiddlewareHandler<AppEnv> = async (c, next) => {
  try {
    await next();
    dropUnreadBody(c);
  } finally {
    const account = accounts.get(c);
    if (!account?.outlivesHandler || c.error) account?.release();
  }
};
