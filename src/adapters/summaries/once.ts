// Settles what a cut's summary is, once, however many requests ask at the same time and wherever they run. That there
// is none is settled too: a summary that turned up later would change what the requests since the cut began with.
import { pause } from '../../summaries/abort.ts';
import type { SummaryStore } from './store.ts';

/** What is remembered of one cut. */
export interface CutSummary {
  /** The labelled and fenced summary that goes in each request until the next cut. Absent if none was written. */
  readonly note?: string;
  /** The latest summary that was written, at this cut or before it, and how many messages it stands for. */
  readonly latest?: { readonly text: string; readonly end: number };
}

/** A request is writing the summary. If it has not finished by `until`, another may take over. */
interface Claim {
  readonly until: number;
  readonly attempt: number;
}

type Entry = { readonly settled: CutSummary } | { readonly claim: Claim };

/** A client that always gives up sooner than the model finishes would otherwise never get past the cut. */
const ATTEMPTS = 2;
/** Waiting is by polling, since in a Worker one request cannot wait on another's promise. */
const POLL_MS = 200;
const CLAIM_SLACK_MS = 5000;

const parse = (text: string | undefined): Partial<{ settled: CutSummary; claim: Claim }> => JSON.parse(text ?? '{}');
const textOf = (entry: Entry): string => JSON.stringify(entry);

/** The first of these keys that is settled. */
export async function findSettled(store: SummaryStore, keys: readonly string[]): Promise<CutSummary | undefined> {
  for (const key of keys) {
    const { settled } = parse(await store.get(key));
    if (settled) return settled;
  }
  return undefined;
}

export interface Settling {
  /** The summary is filed under the first key, and copied to the others where they are free. */
  readonly keys: readonly string[];
  readonly timeoutMs: number;
  readonly signal: AbortSignal | undefined;
  /** Rejects only if `signal` aborts. It is to ask no model once the attempts are used up. */
  write(mayAsk: boolean): Promise<CutSummary>;
}

export async function settleOnce(
  store: SummaryStore,
  { keys, timeoutMs, signal, write }: Settling,
): Promise<CutSummary> {
  const [key, ...others] = keys;
  for (;;) {
    const found = await store.get(key);
    const { settled, claim } = parse(found);
    if (settled) return settled;
    if (claim && claim.until > Date.now()) {
      await pause(POLL_MS, signal);
      continue;
    }
    const attempt = (claim?.attempt ?? 0) + 1;
    const mine = textOf({ claim: { until: Date.now() + timeoutMs + CLAIM_SLACK_MS, attempt } });
    if (!(await store.swap(key, found, mine))) continue;

    const written = await write(attempt <= ATTEMPTS).catch(async (error) => {
      await store.swap(key, mine, textOf({ claim: { until: 0, attempt } }));
      throw error;
    });
    const entry = textOf({ settled: written });
    if (!(await store.swap(key, mine, entry))) continue;
    await Promise.all(others.map((other) => store.swap(other, undefined, entry)));
    return written;
  }
}
