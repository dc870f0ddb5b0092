import { Hono } from 'hono';
import { type ConversationStore, type JsonCodec, openConversation } from '../../conversation/index.ts';
import { durableObjectStore, type SqliteStorage } from '../../conversation/stores/durable-object.ts';
import { parseJson } from '../../json/parse.ts';
import { stringifyJson } from '../../json/stringify.ts';
import { sendJson } from '../body.ts';
import type { AppEnv, Env } from '../env.ts';
import { handleError } from '../errors.ts';
import { accountMemory } from '../memory.ts';
import { MAX_READ_LENGTH, metered } from './metered-store.ts';
import { OPERATIONS } from './operations.ts';

/** Carries the object's share of a request's line in the log back to the Worker, which writes it. */
export const LOG_HEADER = 'x-contextfold-log';

/** Tells the object whose memory to charge. Only the Worker can reach an object, so it cannot be forged. */
export const CALLER_HEADER = 'x-contextfold-caller';

const exactJson: JsonCodec = {
  // A record was within the limits when it came in, and lies a little deeper inside its event.
  parse: (text) => parseJson(text, { maxDepth: Number.POSITIVE_INFINITY }),
  stringify: stringifyJson,
  // Nothing else holds a parsed body, and a copy of the largest would not fit the isolate.
  copy: (value) => value,
};

/** The routes of the one conversation that `store` holds. */
export function conversationApp(store: ConversationStore): Hono<AppEnv> {
  const app = new Hono<AppEnv>().onError(handleError);
  app.use(accountMemory, async (c, next) => {
    c.set('log', {});
    c.set('caller', c.req.header(CALLER_HEADER) ?? '');
    await next();
    c.header(LOG_HEADER, encodeURIComponent(JSON.stringify(c.var.log)));
  });
  for (const { method, path, body, run } of OPERATIONS) {
    app.on(method, path || '/', async (c) => {
      const meter = metered(store, c);
      // A request with a body has reserved for that, and reads back no more than it sent.
      const options = { store: body ? store : meter.store, json: exactJson, maxReadLength: MAX_READ_LENGTH };
      const reply = await run(openConversation({ ...options, requestedBy: 'http' }), c);
      await meter.keepOnly(reply);
      return sendJson(c, reply);
    });
  }
  return app;
}

/** One conversation, in a SQLite Durable Object of its own. Bind the class as `CONVERSATIONS`. */
export class ConversationObject {
  readonly #app: Hono<AppEnv>;
  readonly #env: Env;

  constructor({ storage }: { readonly storage: SqliteStorage & { deleteAll(): Promise<void> } }, env: Env) {
    // Only `deleteAll` makes the platform forget the object, and stop charging for it.
    const store = { ...durableObjectStore(storage), clear: () => storage.deleteAll() };
    this.#app = conversationApp(store);
    this.#env = env;
  }

  async fetch(request: Request): Promise<Response> {
    return this.#app.fetch(request, this.#env);
  }
}
