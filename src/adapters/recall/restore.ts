// Puts the look-ups of earlier turns back into a request, until the next cut. That happens after the fold, which
// therefore numbers messages as the caller does.
import type { Format, Json } from '../../formats/format.ts';
import { callEntriesOf, callsOf } from '../../formats/replies/replies.ts';
import type { ReplyFormat } from '../../formats/replies/reply-format.ts';
import { objectsIn, without } from '../../formats/shape.ts';
import { RECALL_TOOL } from '../../text/markers.ts';
import type { CompactedCall } from '../compacting.ts';
import type { Call } from '../send.ts';
import { messagesFor, roundAnswer } from './answers.ts';
import { authorOf, type HiddenTurn, type KnownTurn, type Round } from './hidden-turns.ts';

/** On a call, these vouch for the place that the model gave it, so the model's own stand. */
const SIGNATURES = ['thoughtSignature', 'thought_signature', 'extra_content', 'providerOptions'];

/** A message of the request, and the index of the caller's message that it stands for. */
export interface Placed {
  readonly raw: Json;
  readonly source: number;
}

/** What takes the place of the compacted messages from `from` up to, and not including, `to`. */
interface Replacement {
  readonly from: number;
  readonly to: number;
  readonly messages: readonly Placed[];
}

export interface Restored extends Replacement {
  readonly known: KnownTurn;
  /** It is the model's latest turn, whose look-ups it may not have used yet. */
  readonly isLatest: boolean;
}

export const placedIn = ({ body, transcript, report }: CompactedCall): Placed[] =>
  objectsIn(body[transcript.listKey]).map((raw, at) => ({ raw, source: report.sources[at] }));

/** Each round's reply, followed by its answers. */
export const roundMessages = (rounds: readonly Round[], { transcript }: Call, replies: ReplyFormat): Json[] =>
  rounds.flatMap(({ reply, answers }) => [
    ...reply,
    ...roundAnswer(messagesFor(answers, replies, transcript), replies),
  ]);

/**
 * The model's reply with the calls as the caller has them, since the caller may have changed their arguments. Gives
 * nothing if they are other calls, from another reply to the same history.
 */
function withCallersCalls(replies: ReplyFormat, reply: readonly Json[], shown: readonly Json[]): Json[] | undefined {
  const { callsKey, callIn } = replies;
  const own = callEntriesOf(replies, reply).filter((entry) => callIn(entry)?.name !== RECALL_TOOL);
  const theirs = callEntriesOf(replies, shown);
  const isSameCall = (entry: Json, at: number): boolean =>
    [undefined, callIn(theirs[at])?.id].includes(callIn(entry)?.id);
  if (own.length !== theirs.length || !own.every(isSameCall)) return undefined;
  const swapped = (entry: Json): Json => ({ ...entry, ...without(theirs[own.indexOf(entry)] ?? {}, ...SIGNATURES) });
  return reply.map((message) => {
    if (!callsKey) return swapped(message);
    return message[callsKey] ? { ...message, [callsKey]: objectsIn(message[callsKey]).map(swapped) } : message;
  });
}

function withCacheMarkers({ carryCacheMarker }: Format, reply: readonly Json[], shown: readonly Json[]): Json[] {
  const carried = (to: Json): Json => shown.reduce((last, from) => carryCacheMarker?.(from, last) ?? last, to);
  return reply.map((message, at) => (at === reply.length - 1 ? carried(message) : message));
}

/** How many results one of the request's messages holds. */
function resultsIn({ transcript }: Call, placed: Placed | undefined): number {
  const message = placed && transcript.messages[placed.source];
  return message?.role === 'user' ? message.parts.filter(({ kind }) => kind === 'result').length : 0;
}

/** The caller's results with our answers among them, in the order of the calls. */
function withAnswers(theirs: readonly Placed[], { reply, answers }: Round, call: Call, replies: ReplyFormat): Placed[] {
  const { resultsKey } = replies;
  const [{ raw, source }] = theirs;
  const { results, following } = messagesFor(answers, replies, call.transcript);
  const positions = callsOf(replies, reply).flatMap(({ name }, position) => (name === RECALL_TOOL ? position : []));
  const count = resultsKey ? resultsIn(call, theirs[0]) : theirs.length;
  const list = resultsKey ? objectsIn([raw[resultsKey]].flat()) : theirs.map((result) => result.raw);
  for (const [added, result] of results.entries()) {
    list.splice(Math.min(positions[added], count + added), 0, resultsKey ? objectsIn(result[resultsKey])[0] : result);
  }
  const merged = resultsKey
    ? [{ raw: { ...raw, [resultsKey]: list }, source }, ...theirs.slice(1)]
    : list.map((each) => theirs.find((result) => result.raw === each) ?? { raw: each, source });
  return [...merged, ...following.map((each) => ({ raw: each, source }))];
}

/** A remembered turn in place of the caller's version of it, and of the results that follow if it adds to those. */
function replacementFor(
  turn: HiddenTurn,
  { from, to }: Omit<Replacement, 'messages'>,
  compacted: readonly Placed[],
  call: Call,
  replies: ReplyFormat,
): Replacement | undefined {
  const shown = compacted.slice(from, to).map(({ raw }) => raw);
  const reply = withCallersCalls(replies, turn.last.reply, shown);
  if (!reply) return undefined;
  const { source } = compacted[from];
  const raws = [
    ...roundMessages(turn.rounds, call, replies),
    ...withCacheMarkers(call.transcript.format, reply, shown),
  ];
  const own = raws.map((raw) => ({ raw, source }));
  if (!turn.last.answers.length) return { from, to, messages: own };

  let end = to;
  while (resultsIn(call, compacted[end])) end++;
  if (end === to) return undefined;
  return { from, to: end, messages: [...own, ...withAnswers(compacted.slice(to, end), turn.last, call, replies)] };
}

/** The turns to put back into a request that has been cut, and how much of its thinking must stay out. */
export function restore(
  call: CompactedCall,
  turns: readonly KnownTurn[],
  replies: ReplyFormat,
): { restored: Restored[]; thinkingEnd: number } {
  const { report, transcript } = call;
  const compacted = placedIn(call);
  const lastCut = report.cuts.at(-1) ?? 0;
  const restored: Restored[] = [];
  let thinkingEnd = 0;

  for (const known of turns) {
    const { count: start, end, value } = known;
    const isOfTurn = (source: number): boolean => source >= start && source < end;
    const range = { from: report.sources.findIndex(isOfTurn), to: report.sources.findLastIndex(isOfTurn) + 1 };
    if (range.from < 0) continue;
    const nextTurn = transcript.messages.findIndex(({ role }, at) => at >= end && role === 'model');
    const isLatest = nextTurn < 0;
    // Of the turns before a cut, only the last outlives it.
    const turn = (isLatest || lastCut <= nextTurn) && value.turn?.author === authorOf(call) ? value.turn : undefined;
    const replacement = turn && replacementFor(turn, range, compacted, call, replies);
    if (replacement) restored.push({ ...replacement, known, isLatest });
    // Without its look-ups, a turn holds thinking that led to calls which are not there.
    const isUnbound = !replacement || (start < lastCut && report.bindsThinking);
    thinkingEnd = Math.max(thinkingEnd, value.thinkingEnd, isUnbound ? end : 0);
  }
  return { restored, thinkingEnd };
}
