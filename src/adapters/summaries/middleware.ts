// Has a summary written in the background when a cut is near, and puts it beside that cut's note in every request
// until the next cut.
import { REPLY_FORMATS } from '../../formats/replies/replies.ts';
import { summaryReserve } from '../../summaries/size.ts';
import { coldCutAfterMs } from '../cold-cuts.ts';
import type { CompactedCall } from '../compacting.ts';
import { type Middleware, type Reply, reserving, watched } from '../send.ts';
import { attemptSummary } from './attempt.ts';
import { catchingUp } from './catch-up.ts';
import { withSummaryOfCut } from './for-cut.ts';
import { IdleTimers } from './idle.ts';
import { SIZES } from './sections.ts';

/** A cut is near from this share of the size at which it comes, or if so many more steps like the last would bring it. */
const NEAR_SHARE = 0.8;
const STEPS_AHEAD = 2;

/**
 * Notes the request's size, and gives the tokens by which it has grown. Gives nothing unless the request goes on from a
 * recent one. Where the client drops or rewrites old messages as it goes, no later request could use a summary.
 */
function noteGrowth({ record, report }: CompactedCall): number | undefined {
  const last = record.read(SIZES).findLast(({ count }) => count < record.settled);
  record.write(SIZES, record.settled, report.tokensAfter);
  return last && last.count >= record.settled / 2 ? report.tokensAfter - last.value : undefined;
}

function isCutNear({ report }: CompactedCall, growth: number): boolean {
  const { tokensAfter, nextCut = Number.POSITIVE_INFINITY } = report;
  return tokensAfter >= Math.min(NEAR_SHARE * nextCut, nextCut - STEPS_AHEAD * growth);
}

/** The same reply. `work` runs when it is over, by which time the provider has cached the request and stated its usage. */
function whenOver(reply: Reply, work: () => void): Reply {
  const { stream, call } = reply;
  if (stream) return { ...reply, stream: watched(stream, REPLY_FORMATS[call.options.format]?.isLast, work) };
  work();
  return reply;
}

export function summarising(): Middleware {
  const idle = new IdleTimers();
  const catchUp = catchingUp();
  return async (given, next) => {
    const { settings, transcript, record } = given;
    // A server that holds the history would add our question to it, and a cut there leaves no note for a summary.
    if (!settings.summarise || transcript.serverHeld) return next(given);
    idle.cancel(record);
    const summarised = withSummaryOfCut(reserving(given, summaryReserve));
    const { call } = summarised;
    catchUp(call, next);
    const sentAt = Date.now();
    const reply = await next(call);
    if (reply.refusal || reply.thrown || !call.report.fits) return reply;

    const growth = noteGrowth(call);
    if (growth === undefined) return reply;
    const summarise = (): void => call.waitUntil(attemptSummary(summarised, next));
    if (isCutNear(call, growth)) return whenOver(reply, summarise);
    const lifetimeMs = settings.summarisesIdle && coldCutAfterMs(call);
    return lifetimeMs ? whenOver(reply, () => idle.start(record, sentAt, lifetimeMs, summarise)) : reply;
  };
}
