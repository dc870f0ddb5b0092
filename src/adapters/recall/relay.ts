// Shows the caller one stream, however many rounds of look-ups lie behind it. Text and thinking pass as they come.
// Only the events that close a reply wait, until it is known whether another reply follows.
import type { Json } from '../../formats/format.ts';
import type { StreamEvent } from '../../formats/replies/events.ts';
import { objectIn } from '../../formats/replies/framing.ts';
import { causeOf } from '../../formats/replies/refusals.ts';
import { fieldsOf } from '../../formats/shape.ts';
import { RECALL_TOOL } from '../../text/markers.ts';
import type { Chunk, Reply, ReplyStream, Send } from '../send.ts';
import type { LookUps } from './look-ups.ts';

/** The provider's own error where it sent one, so that the caller can tell an overload from a bad request. */
function errorOf({ refusal }: Reply): Json {
  const given = fieldsOf(objectIn(refusal?.text ?? ''));
  const error = typeof given.error === 'string' ? { message: given.error } : fieldsOf(given.error ?? given);
  return {
    message: `the request after a look-up failed${refusal?.status ? ` with status ${refusal.status}` : ''}`,
    ...error,
  };
}

export function relayRounds(first: ReplyStream, lookUps: LookUps, send: Send): ReplyStream {
  const { replies } = lookUps;
  const joiner = replies.joiner(RECALL_TOOL);
  const cancelled = new AbortController();
  let stream: ReplyStream | undefined = first;
  let isRoundDue = false;
  let assembler = replies.assembler();
  let closing: StreamEvent[] = [];
  let isTaken = false;

  function sendNext(): Promise<Reply> {
    const call = lookUps.next();
    const signal = AbortSignal.any([cancelled.signal, ...(call.signal ? [call.signal] : [])]);
    signal.throwIfAborted();
    return send({ ...call, signal });
  }

  async function openRound(): Promise<Chunk> {
    isRoundDue = false;
    let reply = await sendNext();
    // Part of the reply has been shown, so the request cannot be cut and sent afresh.
    if (reply.refusal && causeOf(reply.refusal)?.kind === 'overflow') {
      reply.stream?.cancel();
      lookUps.withdrawAnswers();
      reply = await sendNext();
    }
    stream = reply.stream;
    if (cancelled.signal.aborted) stream?.cancel();
    if (!stream) return { events: [replies.errorEvent(errorOf(reply), reply.thrown)] };
    joiner.nextReply();
    [assembler, closing, isTaken] = [replies.assembler(), [], false];
    return { events: [] };
  }

  /** The reply is over. Gives its closing events, unless it was a round. */
  function close(): StreamEvent[] {
    isTaken = true;
    isRoundDue = !cancelled.signal.aborted && lookUps.take(assembler.reply(), true);
    return isRoundDue ? [] : closing;
  }

  function relay(event: StreamEvent): StreamEvent[] {
    if (isRoundDue) return [];
    if (isTaken) return [event];
    if (typeof event !== 'string') assembler.add(event);
    const now: StreamEvent[] = [];
    for (const each of typeof event === 'string' ? [event] : joiner.relay(event)) {
      (replies.isClosing(each) ? closing : now).push(each);
    }
    return replies.isLast(event) ? [...now, ...close()] : now;
  }

  return {
    async read() {
      if (isRoundDue) {
        stream?.cancel();
        return openRound();
      }
      const chunk = await stream?.read();
      if (chunk) return { events: chunk.events.flatMap(relay) };
      return stream && !isTaken ? { events: close() } : undefined;
    },
    cancel(reason) {
      cancelled.abort(reason);
      stream?.cancel(reason);
    },
  };
}
