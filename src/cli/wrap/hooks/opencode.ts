// opencode loads this as a plugin, and calls the default export for each folder that it opens.
import { reroute } from './reroute.ts';

interface Host {
  readonly client: { readonly tui: { showToast(call: { body: object }): Promise<unknown> } };
}

interface Config {
  readonly compaction?: { readonly auto?: boolean; readonly reserved?: number };
}

interface Model {
  readonly api: { readonly id: string };
  readonly limit: { readonly context: number; readonly input?: number; readonly output: number };
}

/** The longest reply that opencode asks for by default, and the most of it that it reserves from an input limit. */
const LONGEST_REPLY = 32_000;
const MOST_RESERVED = 20_000;

function limitOf({ limit }: Model, { compaction }: Config): number {
  if (compaction?.auto === false) return limit.input || limit.context;
  const longest = Number(process.env.OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX) || LONGEST_REPLY;
  const reply = Math.min(limit.output, longest) || longest;
  return limit.input ? limit.input - (compaction?.reserved ?? Math.min(MOST_RESERVED, reply)) : limit.context - reply;
}

/** Shared by all folders, as `fetch` is. */
const limits = new URLSearchParams();

export default async function contextfold({ client }: Host): Promise<object> {
  let config: Config = {};
  reroute(globalThis, {
    limits,
    notify: (message) => void client.tui.showToast({ body: { message, variant: 'info' } }).catch(() => {}),
  });
  return {
    async config(given: Config): Promise<void> {
      config = given;
    },
    async 'chat.params'({ model }: { model: Model }): Promise<void> {
      limits.set(model.api.id, String(limitOf(model, config)));
    },
  };
}
