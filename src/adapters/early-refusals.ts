// Some hosts answer 200 and then refuse the request in the body, or in the first event of the stream.
import { errorIn, isPreamble } from '../formats/replies/events.ts';
import type { Chunk, Middleware, Reply, ReplyStream } from './send.ts';

/** How long the start of a stream is held back. A refusal comes before the model has run, so it comes soon. */
const PATIENCE_MS = 3000;

async function peek(reply: Reply, stream: ReplyStream): Promise<Reply> {
  const ahead: Promise<Chunk | undefined>[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), PATIENCE_MS);
  });
  let text: string | undefined;
  for (;;) {
    const reading = stream.read();
    ahead.push(reading);
    // A break is for the caller to find, when they read that far.
    const chunk = await Promise.race([reading.catch(() => undefined), late]);
    const first = chunk?.events.find((event) => !isPreamble(event));
    text = first && errorIn(first);
    if (!chunk || first) break;
  }
  clearTimeout(timer);
  return {
    ...reply,
    stream: { read: () => ahead.shift() ?? stream.read(), cancel: stream.cancel },
    refusal: text ? { text } : undefined,
  };
}

export const findEarlyRefusals: Middleware = async (call, next) => {
  const reply = await next(call);
  if (reply.stream) return peek(reply, reply.stream);
  const text = reply.whole && errorIn(reply.whole);
  return text ? { ...reply, whole: undefined, refusal: { text } } : reply;
};
