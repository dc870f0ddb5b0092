// Shows the caller one stream, however many rounds of look-ups lie behind it. Text and thinking pass as they come.
// Only the events that close a reply wait, until it is known whether another reply follows.
import type { Json } from '../../formats/format.ts';
import { BROKEN_OFF, type StreamEvent } from '../../formats/replies/events.ts';
import { objectIn } from '../../formats/replies/framing.ts';
import { fieldsOf } from '../../formats/shape.ts';
import { RECALL_TOOL } from '../../text/markers.ts';
import type { Chunk, Reply, ReplyStream, Send } from '../send.ts';
import type { LookUps } from './look-ups.ts';

const UNFINISHED = "the provider's stream ended in the middle of an event";

/** The provider's own error where it sent one, so that the caller can tell an overload from a bad request. */
function errorOf({ refusal }: Reply): Json {
  const given = fieldsOf(objectIn(refusal?.text ?? ''));
  const error = typeof given.error === 'string' ? { message: given.error } : fieldsOf(given.error ?? given);
  return {
    message: `the request after a look-up failed${refusal?.status ? ` with status ${refusal.status}` : ''}`,
    ...error,
  };
}

export function relayRounds(first: ReplyStream, lookUps: LookUps, send: Send, given?: AbortSignal): ReplyStream {
  const { replies } = lookUps;
  const joiner = replies.joiner(RECALL_TOOL);
  const cancelled = new AbortController();
  let stream: ReplyStream | undefined = first;
  let isRoundDue = false;
  let assembler = replies.assembler();
  let closing: StreamEvent[] = [];
  let isTaken = false;

  async function openRound(): Promise<Chunk> {
    isRoundDue = false;
    const reply = await lookUps.sendNext(send, AbortSignal.any([cancelled.signal, ...(given ? [given] : [])]));
    stream = reply.stream;
    if (cancelled.signal.aborted) stream?.cancel();
    if (!stream) return { events: [replies.errorEvent(errorOf(reply), reply.thrown)] };
    joiner.nextReply();
    [assembler, closing, isTaken] = [replies.assembler(), [], false];
    return { events: [] };
  }

  /** The reply is over. Gives its closing events, unless it was a round. */
  async function close(): Promise<StreamEvent[]> {
    isTaken = true;
    isRoundDue = !cancelled.signal.aborted && (await lookUps.take(assembler.reply(), true));
    return isRoundDue ? [] : closing;
  }

  /** What the caller gets at once in place of an event. */
  function relay(event: StreamEvent): StreamEvent[] {
    // Half an event may be part of a look-up. It is never shown, and matters only if the reply had not ended.
    if (event === BROKEN_OFF) return isTaken || closing.length ? [] : [replies.errorEvent({ message: UNFINISHED })];
    if (isTaken) return [event];
    if (typeof event !== 'string') assembler.add(event);
    const now: StreamEvent[] = [];
    for (const each of typeof event === 'string' ? [event] : joiner.relay(event)) {
      (replies.isClosing(each) ? closing : now).push(each);
    }
    return now;
  }

  return {
    async read() {
      if (isRoundDue) {
        stream?.cancel();
        return openRound();
      }
      const chunk = await stream?.read();
      if (!chunk) return stream && !isTaken ? { events: await close() } : undefined;
      const events: StreamEvent[] = [];
      for (const event of chunk.events) {
        events.push(...relay(event));
        if (!isTaken && replies.isLast(event)) events.push(...(await close()));
        if (isRoundDue) break;
      }
      return { events };
    },
    cancel(reason) {
      cancelled.abort(reason);
      stream?.cancel(reason);
    },
  };
}
