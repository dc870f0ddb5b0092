// Stands in for the Durable Objects of stored conversations, with a file for each conversation.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Hono } from 'hono';
import { LRUCache } from 'lru-cache';
import { conversationApp } from '../../worker/conversations/object.ts';
import type { AppEnv, Env } from '../../worker/env.ts';
import { journalStore } from './journal-store.ts';

/** How many conversations stay in memory while no request is using them. */
const KEPT_OPEN = 16;

export function conversationsIn(directory: string, env: Env): NonNullable<Env['CONVERSATIONS']> {
  const fileOf = (name: string): string => join(directory, `${createHash('sha256').update(name).digest('hex')}.jsonl`);
  const open = new LRUCache<string, Hono<AppEnv>>({
    max: KEPT_OPEN,
    memoMethod: (name) => conversationApp(journalStore(fileOf(name))),
  });
  return {
    getByName: (name) => ({
      fetch: async (url, init) =>
        open.memo(name).fetch(new Request(url, { ...init, duplex: 'half' } as RequestInit), env),
    }),
  };
}
