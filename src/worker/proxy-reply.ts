// Relays a provider's reply. workerd ends a chunked response cleanly when its source breaks, and a client would take
// half a reply for a whole one. So what can wait is read to its end first, and elsewhere a break is announced.
import type { Context } from 'hono';
import { ContextfoldError } from '../errors.ts';
import { announcingBreak } from './broken-replies.ts';
import type { AppEnv } from './env.ts';
import { holdUntilSent, reserve } from './memory.ts';

type Reader = ReadableStreamDefaultReader<Uint8Array>;

/** A download with no stated length is read this far before its reply begins. */
const READ_AHEAD_BYTES = 64 * 2 ** 20;
const RESERVE_STEP = 2 ** 18;

/** Gives what was read ahead, and then the rest. */
async function* chunksOf(reader: Reader, ahead: Uint8Array[]): AsyncGenerator<Uint8Array, void> {
  for (;;) {
    const chunk = ahead.shift() ?? (await reader.read()).value;
    if (!chunk) return;
    yield chunk;
  }
}

function relayed(
  reader: Reader,
  chunks: AsyncGenerator<Uint8Array, void>,
  length: number | undefined,
  onEnd: () => void,
): ReadableStream {
  let sent = 0;
  const source = {
    expectedLength: length,
    async pull(controller: ReadableStreamDefaultController): Promise<void> {
      const { value: chunk } = await chunks.next().catch((error) => {
        onEnd();
        throw error;
      });
      sent += chunk ? chunk.length : 0;
      if (!chunk || sent === length) onEnd();
      if (chunk) controller.enqueue(chunk);
      else controller.close();
    },
    cancel(reason: unknown): Promise<void> {
      onEnd();
      return reader.cancel(reason);
    },
  };
  // Nothing is queued, or the failure would discard the announcement.
  return new ReadableStream(source, { highWaterMark: 0 });
}

/** Fills `ahead`, and returns the body's length if it ended within the limit. */
async function readAhead(c: Context<AppEnv>, reader: Reader, ahead: Uint8Array[]): Promise<number | undefined> {
  for (let size = 0, reserved = 0; size <= READ_AHEAD_BYTES; ) {
    const { value } = await reader.read().catch((cause) => {
      throw new ContextfoldError('upstream', "the provider's reply broke off", { cause });
    });
    if (!value) return size;
    ahead.push(value);
    size += value.length;
    if (size < reserved + RESERVE_STEP) continue;
    reserved = size;
    await reserve(c, size, READ_AHEAD_BYTES + RESERVE_STEP);
  }
  return undefined;
}

/** Whether the client has no use for a part of the reply before all of it has come. */
function canWait({ req }: Context<AppEnv>, type: string): boolean {
  if (/event-?stream/.test(type)) return false;
  return req.method === 'GET' || (type.startsWith('application/json') && !/stream/i.test(req.path));
}

/** `headers` are those for the client. The request's memory stays claimed until the reply has been sent. */
export async function relayReply(c: Context<AppEnv>, { body, status }: Response, headers: Headers): Promise<Response> {
  if (!body) return new Response(null, { status, headers });
  const reader = body.getReader();
  const ahead: Uint8Array[] = [];
  let length = headers.has('content-length') ? Number(headers.get('content-length')) : undefined;
  const type = headers.get('content-type') ?? '';
  if (length === undefined && canWait(c, type)) length = await readAhead(c, reader, ahead);
  if (length !== undefined) headers.set('content-length', String(length));
  const chunks = chunksOf(reader, ahead);
  // With a length, a client sees by itself that bytes are missing.
  const announced = length === undefined ? announcingBreak(chunks, type, c.req.path) : chunks;
  return new Response(relayed(reader, announced, length, holdUntilSent(c)), { status, headers });
}
