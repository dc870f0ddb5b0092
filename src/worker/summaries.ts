// The proxy's summaries, each in a Durable Object of its own, so that whichever isolate gets a request finds it.
import type { SummaryStore } from '../adapters/summaries/store.ts';

/** A summary quotes its conversation, so it is deleted once no request has asked for it for this long. */
const LIFETIME_MS = 24 * 3_600_000;
/** Moving the expiry is a write, so reads do it at most this often. */
const RENEWAL_MS = 3_600_000;
const ENTRY = 'entry';

export interface SummaryBindings {
  readonly SUMMARIES?: { getByName(name: string): { fetch(url: string, init: RequestInit): Promise<Response> } };
}

/** What the object uses of `ctx.storage`. */
interface Storage {
  get(key: string): Promise<string | undefined>;
  put(key: string, value: string): Promise<void>;
  getAlarm(): Promise<number | null>;
  setAlarm(time: number): Promise<void>;
  deleteAll(): Promise<void>;
}

/** Without a `value` it is a read. */
interface Swap {
  readonly expected?: string;
  readonly value?: string;
}

/** One entry of a `SummaryStore`. Bind the class as `SUMMARIES`. */
export class SummaryObject {
  readonly #storage: Storage;

  constructor({ storage }: { readonly storage: Storage }) {
    this.#storage = storage;
  }

  /** Answers with the entry as it found it. No other request runs while this one waits on storage alone. */
  async fetch(request: Request): Promise<Response> {
    const { expected, value }: Swap = await request.json();
    const found = await this.#storage.get(ENTRY);
    const isSet = value !== undefined && found === expected;
    if (isSet) await this.#storage.put(ENTRY, value);
    if (isSet || found !== undefined) {
      const expiry = Date.now() + LIFETIME_MS;
      if (((await this.#storage.getAlarm()) ?? 0) < expiry - RENEWAL_MS) await this.#storage.setAlarm(expiry);
    }
    return Response.json({ found });
  }

  async alarm(): Promise<void> {
    await this.#storage.deleteAll();
  }
}

/** The store behind the binding. Without the binding there is none, and each isolate remembers for itself. */
export function boundSummaryStore({ SUMMARIES }: SummaryBindings = {}): SummaryStore | undefined {
  if (!SUMMARIES) return undefined;
  const send = async (key: string, swap: Swap): Promise<string | undefined> => {
    const init = { method: 'POST', body: JSON.stringify(swap) };
    const reply = await SUMMARIES.getByName(key).fetch('https://summary/', init);
    return ((await reply.json()) as { found?: string }).found;
  };
  return {
    get: (key) => send(key, {}),
    swap: async (key, expected, value) => (await send(key, { expected, value })) === expected,
  };
}
