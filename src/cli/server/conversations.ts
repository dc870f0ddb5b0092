// Stands in for the Durable Objects of stored conversations, with a file for each conversation.
import { createHash } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Hono } from 'hono';
import lockfile from 'proper-lockfile';
import { ContextfoldError } from '../../errors.ts';
import { conversationApp } from '../../worker/conversations/object.ts';
import type { AppEnv, Env } from '../../worker/env.ts';
import { errorBody, STATUSES } from '../../worker/errors.ts';
import { openJournalStore } from './journal-store.ts';

/** How many conversations stay in memory while no request is using them. */
const KEPT_OPEN = 16;

/** Two servers would each write on what they last read, so the second is refused. The lock ends with the process. */
async function lockDirectory(directory: string): Promise<void> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  // A killed server leaves its lock behind. The retries outlast it.
  const options = { stale: 5000, retries: { retries: 12, factor: 1, minTimeout: 500 } };
  await lockfile.lock(directory, options).catch((cause) => {
    if (cause.code !== 'ELOCKED') throw cause;
    throw new ContextfoldError(
      'busy',
      'another server is using these conversations; stop it, or choose another --state',
    );
  });
}

/** The directory is locked at the first use, so that servers that only proxy can share their state. */
export function conversationsIn(directory: string, env: Env): NonNullable<Env['CONVERSATIONS']> {
  let locked: Promise<void> | undefined;
  // In the order of their last use.
  const open = new Map<string, { readonly app: Promise<Hono<AppEnv>>; requests: number }>();

  async function send(name: string, request: Request): Promise<Response> {
    locked ??= lockDirectory(directory);
    await locked.catch((error) => {
      locked = undefined;
      throw error;
    });
    const file = join(directory, `${createHash('sha256').update(name).digest('hex')}.jsonl`);
    const entry = open.get(name) ?? { app: openJournalStore(file).then(conversationApp), requests: 0 };
    open.delete(name);
    open.set(name, entry);
    entry.requests++;
    try {
      const app = await entry.app.catch((error) => {
        open.delete(name);
        throw error;
      });
      return await app.fetch(request, env);
    } finally {
      entry.requests--;
      for (const [other, { requests }] of open) if (open.size > KEPT_OPEN && requests === 0) open.delete(other);
    }
  }

  return {
    getByName: (name) => ({
      fetch: (url, init) =>
        send(name, new Request(url, { ...init, duplex: 'half' } as RequestInit)).catch((error) => {
          if (!ContextfoldError.is(error)) throw error;
          return Response.json(errorBody(error), { status: STATUSES[error.code] });
        }),
    }),
  };
}
