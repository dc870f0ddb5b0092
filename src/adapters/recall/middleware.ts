// From the first cut on, a request that has tools also gets the recall tool, and its calls are answered here.
import { callsOf, REPLY_FORMATS } from '../../formats/replies/replies.ts';
import { recallReserve } from '../../recall/reserve.ts';
import { recallTool } from '../../recall/tool.ts';
import { RECALL_TOOL } from '../../text/markers.ts';
import { compacted } from '../compacting.ts';
import { type Call, type Middleware, reserving } from '../send.ts';
import { knownTurns, lookUpsIn } from './hidden-turns.ts';
import { LookUps } from './look-ups.ts';
import { relayRounds } from './relay.ts';
import { resumed } from './stored-responses.ts';
import { shownReply } from './whole-reply.ts';

/** A request's choice of tool plays no part. It changes from step to step, and the cached prefix must not. */
function mayOffer({ request, transcript, options, isReplyOpaque }: Call): boolean {
  if (options.recall === false || isReplyOpaque) return false;
  if (!REPLY_FORMATS[options.format]?.withTool(request, recallTool(options.format))) return false;
  // Where the server holds the history, there is none here to answer from.
  return !transcript.serverHeld && !transcript.toolDescriptions().has(RECALL_TOOL);
}

/** Goes before compaction, so that the fold names the tool, leaves tokens free for it, and tells of earlier look-ups. */
export const offerRecall: Middleware = (call, next) => {
  if (!mayOffer(call)) return next(call);
  const additions = { ...call.additions, offersRecall: true, lookUps: lookUpsIn(knownTurns(call)) };
  return next(reserving({ ...call, additions }, recallReserve));
};

/** Goes after compaction. */
export const answerRecall: Middleware = async (given, next) => {
  const call = await resumed(compacted(given));
  const replies = REPLY_FORMATS[call.options.format];
  if (!replies || !call.additions?.offersRecall || !call.report.cuts.length) return next(call);

  const lookUps = new LookUps(call, replies);
  const first = await next(lookUps.first());
  if (call.purpose !== 'reply') return first;
  if (first.stream) return { ...first, stream: relayRounds(first.stream, lookUps, next, call.signal) };

  let last = first;
  while (last.whole && (await lookUps.take(last.whole, false))) last = await lookUps.sendNext(next);
  // A failure goes back as it came: nothing has been shown, so the caller's own retries work as ever.
  if (!last.whole) return last;
  const calls = callsOf(replies, replies.turnOf(last.whole, call.body));
  // A Responses reply repeats the request's tools, so it names ours even without a call.
  const isEdited = last !== first || calls.some(({ name }) => name === RECALL_TOOL) || 'tools' in last.whole;
  return { ...last, call: first.call, ...(isEdited && { isEdited, whole: shownReply(lookUps.taken, replies, call) }) };
};
