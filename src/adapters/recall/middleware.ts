// From the first cut on, a request that has tools also gets the recall tool, and its calls are answered here.
import { readTranscript } from '../../formats/read.ts';
import { callsOf, REPLY_FORMATS } from '../../formats/replies/replies.ts';
import { recallReserve } from '../../recall/reserve.ts';
import { recallTool } from '../../recall/tool.ts';
import { RECALL_TOOL } from '../../text/markers.ts';
import { compacted } from '../compacting.ts';
import { type Call, type Middleware, reserving } from '../send.ts';
import { HiddenTurns } from './hidden-turns.ts';
import { LookUps } from './look-ups.ts';
import { relayRounds } from './relay.ts';
import { StoredResponses } from './stored-responses.ts';

function mayOffer({ request, options, isReplyOpaque }: Call): boolean {
  if (options.recall === false || isReplyOpaque) return false;
  if (!REPLY_FORMATS[options.format]?.withTool(request, recallTool(options.format))) return false;
  const transcript = readTranscript(request, options.format);
  // Where the server holds the history, there is none here to answer from.
  return !transcript.serverHeld && !transcript.toolDescriptions().has(RECALL_TOOL);
}

/** Goes before compaction, so that the fold names the tool in its markers and leaves tokens free for it. */
export const offerRecall: Middleware = (call, next) =>
  next(
    mayOffer(call) ? reserving({ ...call, additions: { ...call.additions, offersRecall: true } }, recallReserve) : call,
  );

/** Goes after compaction. */
export function answerRecall(): Middleware {
  const memory = { turns: new HiddenTurns(), responses: new StoredResponses() };

  return async (given, next) => {
    const call = memory.responses.resumed(compacted(given));
    const replies = REPLY_FORMATS[call.options.format];
    if (!replies || !call.additions?.offersRecall || !call.report.cuts.length) return next(call);

    const lookUps = new LookUps(call, replies, memory);
    const first = await next(lookUps.first());
    if (call.purpose !== 'reply') return first;
    if (first.stream) return { ...first, stream: relayRounds(first.stream, lookUps, next) };

    let last = first;
    while (last.whole && lookUps.take(last.whole, false)) {
      call.signal?.throwIfAborted();
      last = await next(lookUps.next());
    }
    // A failure goes back as it came: nothing has been shown, so the caller's own retries work as ever.
    if (!last.whole) return last;
    const calls = callsOf(replies, replies.turnOf(last.whole, call.body));
    // A Responses reply repeats the request's tools, so it names ours even without a call.
    const isEdited = calls.some(({ name }) => name === RECALL_TOOL) || 'tools' in last.whole;
    return {
      ...last,
      call: first.call,
      ...(isEdited && { isEdited, whole: replies.withoutTool(last.whole, RECALL_TOOL) }),
    };
  };
}
