// The proxy's records of conversations, each in a Durable Object of its own, so that every isolate finds it. Besides
// summaries, after which the class and its binding are named, a record holds cut points, look-ups and learned limits.
import type { StateStore } from '../state/store.ts';

const VALUE = 'entry';

export interface SummaryBindings {
  readonly SUMMARIES?: { getByName(name: string): { fetch(url: string, init: RequestInit): Promise<Response> } };
}

/** What the object uses of `ctx.storage`. */
interface Storage {
  get(key: string): Promise<string | undefined>;
  put(key: string, value: string): Promise<void>;
  setAlarm(time: number): Promise<void>;
  deleteAll(): Promise<void>;
}

/** One value of a `StateStore`, which it deletes when that expires. Bind the class as `SUMMARIES`. */
export class SummaryObject {
  readonly #storage: Storage;

  constructor({ storage }: { readonly storage: Storage }) {
    this.#storage = storage;
  }

  async fetch(request: Request): Promise<Response> {
    if (request.method === 'GET') return new Response(await this.#storage.get(VALUE));
    if (request.method === 'PUT') {
      await this.#storage.put(VALUE, await request.text());
      await this.#storage.setAlarm(Date.now() + Number(request.headers.get('ttl-ms')));
    } else await this.#storage.deleteAll();
    return new Response(null, { status: 204 });
  }

  async alarm(): Promise<void> {
    await this.#storage.deleteAll();
  }
}

/** The store behind the binding. Without the binding there is none, and each isolate remembers for itself. */
export function boundState({ SUMMARIES }: SummaryBindings = {}): StateStore | undefined {
  if (!SUMMARIES) return undefined;
  const send = (key: string, init: RequestInit): Promise<Response> =>
    SUMMARIES.getByName(key).fetch('https://record/', init);
  return {
    get: async (key) => (await (await send(key, { method: 'GET' })).text()) || undefined,
    set: (key, body, ttlMs) => send(key, { method: 'PUT', body, headers: { 'ttl-ms': String(ttlMs) } }),
    delete: (key) => send(key, { method: 'DELETE' }),
  };
}
