// Where the proxy keeps the records of conversations, and how it works on after a reply.
import type { Context } from 'hono';
import { getRuntimeKey } from 'hono/adapter';
import type { AdapterSettings } from '../adapters/options.ts';
import type { StateStore } from '../state/store.ts';
import { finishAfterReply } from './after-reply.ts';
import type { AppEnv } from './env.ts';
import { holdDuring } from './memory.ts';
import { boundState } from './summaries.ts';

/** A Worker may go on for 30 seconds after its reply, and must store the summary within them too. */
const WORKER_SUMMARY_MS = 27_000;

export interface Remembering {
  /** Where the records of conversations are kept, in place of the Durable Objects that are bound as `SUMMARIES`. */
  readonly state?: StateStore;
  /** The app serves this one person, whose records are then found under any provider key and any system text. */
  readonly endUser?: string;
  /** With `summarise`, have an idle conversation summarised before its cache expires. The process must live that long. */
  readonly summarisesIdle?: boolean;
}

/** The adapter's settings that depend on where the app runs. `summaryTimeoutMs` is the caller's own. */
export function hostSettings(
  c: Context<AppEnv>,
  { state = boundState(c.env), summarisesIdle }: Remembering,
  summaryTimeoutMs: number | undefined,
): Omit<AdapterSettings, 'options'> {
  if (getRuntimeKey() !== 'workerd') return { state, summarisesIdle };
  return {
    state,
    waitUntil: (work) => finishAfterReply(c, holdDuring(c, work)),
    summaryTimeoutMs: Math.min(summaryTimeoutMs ?? WORKER_SUMMARY_MS, WORKER_SUMMARY_MS),
  };
}
