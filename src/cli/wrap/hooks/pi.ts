// pi loads this as an extension, and calls the default export at start-up and at each reload.
import { reroute } from './reroute.ts';

interface Model {
  readonly provider: string;
  readonly id: string;
  readonly contextWindow: number;
}

interface Compaction {
  readonly enabled?: boolean;
  readonly reserveTokens?: number;
  readonly modelOverrides?: Record<string, { readonly reserveTokens?: number }>;
}

interface Context {
  readonly model?: Model;
  readonly ui: { notify(message: string, type: 'info'): void };
}

interface Host {
  on(event: 'turn_start' | 'session_shutdown', handler: (event: unknown, context: Context) => void): void;
  getSettings?(): { readonly compaction?: Compaction };
}

const DEFAULT_RESERVE = 16_384;

function limitOf({ provider, id, contextWindow }: Model, compaction: Compaction = {}): number {
  if (compaction.enabled === false) return contextWindow;
  const forModel = compaction.modelOverrides?.[`${provider}/${id}`];
  return contextWindow - (forModel?.reserveTokens ?? compaction.reserveTokens ?? DEFAULT_RESERVE);
}

export default function contextfold(pi: Host): void {
  const limits = new URLSearchParams();
  let ui: Context['ui'] | undefined;
  reroute(globalThis, { limits, notify: (line) => ui?.notify(line, 'info') });
  pi.on('turn_start', (_, context) => {
    const { model } = context;
    ui = context.ui;
    if (model) limits.set(model.id, String(limitOf(model, pi.getSettings?.().compaction)));
  });
  pi.on('session_shutdown', () => {
    ui = undefined;
  });
}
