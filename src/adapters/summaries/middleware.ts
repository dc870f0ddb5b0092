// Has a summary written in the background when a cut is near, and puts it beside that cut's note in every request
// until the next cut.
import { REPLY_FORMATS } from '../../formats/replies/replies.ts';
import type { ConversationRecord } from '../../state/record.ts';
import { summaryReserve } from '../../summaries/size.ts';
import { coldCutAfterMs } from '../cold-cuts.ts';
import { type Middleware, type Reply, reserving, watched } from '../send.ts';
import { attemptSummary, notingAttempts } from './attempt.ts';
import { catchUp } from './catch-up.ts';
import { withSummaryOfCut } from './for-cut.ts';
import { IdleTimers } from './idle.ts';
import { REQUESTS } from './sections.ts';

/** A cut is near from this share of the size at which it comes. */
const NEAR_SHARE = 0.8;

/**
 * Notes a request, and says whether it goes on from a recent one. Where the client drops or rewrites old messages as it
 * goes, none does, and no later request could use a summary.
 */
function noteRequest(record: ConversationRecord): boolean {
  const { settled } = record;
  const goesOn = record.read(REQUESTS).some(({ count }) => count < settled && count >= settled / 2);
  record.write(REQUESTS, settled, true);
  return goesOn;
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
  const noteAttempts = notingAttempts();
  return async (given, next) => {
    const { settings, transcript, record } = given;
    // A server that holds the history would add our question to it, and a cut there leaves no note for a summary.
    if (!settings.summarise || transcript.serverHeld) return next(given);
    idle.cancel(record);
    const summarised = withSummaryOfCut(reserving(given, summaryReserve));
    const { call } = summarised;
    noteAttempts(call);
    catchUp(call, next);
    const sentAt = Date.now();
    const reply = await next(call);
    const { fits, tokensAfter, nextCut = Number.POSITIVE_INFINITY } = call.report;
    if (reply.refusal || reply.thrown || !noteRequest(record) || !fits) return reply;

    const summarise = (): void => call.waitUntil(attemptSummary(summarised, next));
    if (tokensAfter >= NEAR_SHARE * nextCut) return whenOver(reply, summarise);
    const lifetimeMs = settings.summarisesIdle && coldCutAfterMs(call);
    return lifetimeMs ? whenOver(reply, () => idle.start(record, sentAt, lifetimeMs, summarise)) : reply;
  };
}
