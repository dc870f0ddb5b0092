// A caller's figures on Cloudflare: one Durable Object for each caller, with one record for each day.
import { ContextfoldError } from '../../errors.ts';
import { addToDay, dayOf, KEPT_DAYS, type StatsRow, type StatsStore } from './figures.ts';

/** What the object uses of its `ctx.storage`. The platform delivers no other request while one of these is awaited. */
interface Storage {
  get<Value>(key: string): Promise<Value | undefined>;
  put(key: string, value: unknown): Promise<void>;
  list<Value>(range: { start?: string; end?: string }): Promise<Map<string, Value>>;
  delete(key: string): Promise<boolean>;
}

export interface StatsBinding {
  getByName(name: string): { fetch(url: string, init?: RequestInit): Promise<Response> };
}

/** One caller's stats. Bind the class as `STATS`. */
export class StatsObject {
  readonly #storage: Storage;

  constructor({ storage }: { readonly storage: Storage }) {
    this.#storage = storage;
  }

  async #add(row: StatsRow): Promise<void> {
    const rows = (await this.#storage.get<StatsRow[]>(row.day)) ?? [];
    const isNewDay = rows.length === 0;
    addToDay(rows, row);
    await this.#storage.put(row.day, rows);
    if (!isNewDay) return;
    const expired = await this.#storage.list({ end: dayOf(row.day, -KEPT_DAYS) });
    for (const day of expired.keys()) await this.#storage.delete(day);
  }

  async fetch(request: Request): Promise<Response> {
    if (request.method === 'POST') {
      await this.#add(await request.json());
      return new Response();
    }
    const days = await this.#storage.list<StatsRow[]>({ start: new URL(request.url).pathname.slice(1) });
    return Response.json([...days.values()].flat());
  }
}

export function durableStats(binding: StatsBinding): StatsStore {
  const send = (caller: string, path: string, init?: RequestInit): Promise<Response> =>
    binding
      .getByName(caller)
      .fetch(`https://stats/${path}`, init)
      .catch((cause) => {
        throw new ContextfoldError('persistence', 'the stats could not be reached', { cause });
      });
  return {
    async add(caller, row) {
      await send(caller, '', { method: 'POST', body: JSON.stringify(row) });
    },
    read: async (caller, from) => (await send(caller, from)).json(),
  };
}
