// Gives each cut a summary, which then goes beside the cut's note in every request until the next cut.
import { ContextfoldError } from '../../errors.ts';
import type { Json } from '../../formats/format.ts';
import { readTranscript } from '../../formats/read.ts';
import { summaryReserve } from '../../summaries/size.ts';
import { compacted } from '../compacting.ts';
import { type Call, type Middleware, reserving, type Send } from '../send.ts';
import { cutAt } from './keys.ts';
import { type CutSummary, findSettled, settleOnce } from './once.ts';
import { memorySummaryStore, type SummaryStore } from './store.ts';
import { writeSummary } from './writer.ts';

const TIMEOUT_MS = 90_000;
/** How many cuts back to look for a summary to take in. */
const LOOK_BACK = 4;

const withSummary = (call: Call, summary: string | undefined): Call => ({
  ...call,
  additions: { ...call.additions, summary },
});

/** The request as it was when it had `count` messages. A cache marker that has moved on since is put back. */
function earlierRequest({ request, options }: Call, count: number): Json {
  const { messages, format, withMessages } = readTranscript(request, options.format);
  const kept = messages.slice(0, count).map(({ raw }) => raw);
  const last = messages.slice(count).reduce((to, { raw }) => format.carryCacheMarker?.(raw, to) ?? to, kept[count - 1]);
  return withMessages(kept.with(-1, last)) as Json;
}

/** Whether the cut left free the tokens that were reserved. What must stay may have taken them. */
function hasPlace(call: Call): boolean {
  const { tokensAfter, budget = 0 } = compacted(call).report;
  return tokensAfter + (call.additions?.reserve?.(budget) ?? 0) <= budget;
}

/** What the cuts before the latest left: the note that the request before it had, and the latest summary of any. */
async function earlierSummary(call: Call, store: SummaryStore, cuts: readonly number[], reserve: number) {
  for (const [back, count] of cuts.slice(0, -1).reverse().slice(0, LOOK_BACK).entries()) {
    const found = await findSettled(store, (await cutAt(call, count, reserve)).lookUnder);
    if (found) return back ? { latest: found.latest } : found;
  }
  return {};
}

async function summaryOfLatestCut(call: Call, store: SummaryStore, send: Send): Promise<CutSummary> {
  const { summarise, summaryTimeoutMs: timeoutMs = TIMEOUT_MS } = call.settings;
  const { cuts, budget } = compacted(call).report;
  if (!summarise || !cuts.length || !budget) return {};
  const reserve = summaryReserve(budget);
  const { end, lookUnder, fileUnder } = await cutAt(call, cuts[cuts.length - 1], reserve);
  if (!end) return {};

  const write = async (mayAsk: boolean): Promise<CutSummary> => {
    const earlier: CutSummary = await earlierSummary(call, store, cuts, reserve);
    if (!mayAsk || !hasPlace(call)) return { latest: earlier.latest };
    try {
      const request = earlierRequest(call, end);
      const transcript = readTranscript(request, call.options.format);
      const before = compacted(withSummary({ ...call, request, transcript }, earlier.note));
      const { text, note } = await writeSummary({ summarise, before, earlier, reserve, timeoutMs, send });
      call.tally.summaries++;
      return { note, latest: { text, end } };
    } catch (error) {
      call.signal?.throwIfAborted();
      call.tally.summaryError = ContextfoldError.is(error) ? error.message : 'the summariser failed';
      return { latest: earlier.latest };
    }
  };
  try {
    const found = await findSettled(store, lookUnder);
    return found ?? (await settleOnce(store, { keys: fileUnder, timeoutMs, signal: call.signal, write }));
  } catch {
    // An aborted call goes on too, so that it fails in the way that its transport's callers expect.
    if (!call.signal?.aborted) call.tally.summaryError = 'the store of summaries could not be reached';
    return {};
  }
}

export function summarising(): Middleware {
  const memory = memorySummaryStore();
  return async (given, next) => {
    // A server that holds the history would add our question to it, and a cut there leaves no note for a summary.
    if (!given.settings.summarise || readTranscript(given.request, given.options.format).serverHeld) return next(given);
    const call = reserving(given, summaryReserve);
    const { note } = await summaryOfLatestCut(call, call.settings.summaryStore ?? memory, next);
    return next(withSummary(call, note));
  };
}
