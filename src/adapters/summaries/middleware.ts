// Has a summary written in the background when a cut is near, and puts it beside that cut's note in every request
// until the next cut.
import { REPLY_FORMATS } from '../../formats/replies/replies.ts';
import { summaryReserve } from '../../summaries/size.ts';
import { coldCutAfterMs } from '../cold-cuts.ts';
import { type Middleware, type Reply, reserving, watched } from '../send.ts';
import { attemptSummary } from './attempt.ts';
import { catchUp } from './catch-up.ts';
import { Continuity } from './continuity.ts';
import { withSummaryOfCut } from './for-cut.ts';
import { IdleTimers } from './idle.ts';

/** A cut is near from this share of the size at which it comes. */
const NEAR_SHARE = 0.8;

/** The same reply. `work` runs when it is over, by which time the provider has cached the request and stated its usage. */
function whenOver(reply: Reply, work: () => void): Reply {
  const { stream, call } = reply;
  if (stream) return { ...reply, stream: watched(stream, REPLY_FORMATS[call.options.format]?.isLast, work) };
  work();
  return reply;
}

export function summarising(): Middleware {
  const idle = new IdleTimers();
  const continuity = new Continuity();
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
    const { fits, tokensAfter, nextCut = Number.POSITIVE_INFINITY } = call.report;
    if (reply.refusal || reply.thrown || !continuity.note(call) || !fits) return reply;

    const summarise = (): void => call.waitUntil(attemptSummary(summarised, next));
    if (tokensAfter >= NEAR_SHARE * nextCut) return whenOver(reply, summarise);
    const lifetimeMs = settings.summarisesIdle && coldCutAfterMs(call);
    return lifetimeMs ? whenOver(reply, () => idle.start(record, sentAt, lifetimeMs, summarise)) : reply;
  };
}
