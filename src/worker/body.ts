// Bodies on their way in and out, each accounted for in memory.ts.
import type { Context } from 'hono';
import { compressionOf, decompress } from '../adapters/decompress.ts';
import { ContextfoldError } from '../errors.ts';
import { type BodyLimits, JsonBody } from '../json/body.ts';
import { encodeChunks } from '../json/encode.ts';
import { PAGE_BYTES, Pages } from '../json/pages.ts';
import { jsonPieces, type Piece } from '../json/stringify.ts';
import type { EngineName } from '../kernels/kernels.ts';
import { CAPACITY_BYTES, SHARE_BYTES } from './claims.ts';
import type { AppEnv } from './env.ts';
import { holdUntilSent, reserve } from './memory.ts';

export const MAX_BODY_BYTES = 68 * 2 ** 20;
export const MAX_TEXT_BYTES = 17 * 2 ** 20;
const LIMITS: BodyLimits = { maxValues: 500_000, maxTextBytes: MAX_TEXT_BYTES, maxMemory: CAPACITY_BYTES };
/** What a body of text is expected to need, as a multiple of its size, before it has been seen. */
const PEAK_PER_BYTE = 5;
const STALL_MS = 30_000;

function checkSize(bytes: number, limit: number): void {
  if (bytes > limit) throw new ContextfoldError('too_large', `the body is over the limit of ${limit / 2 ** 20} MiB`);
}

/** The length that a request declares, if it does. Refuses one that is over the limit before any of it is read. */
export function declaredLength(c: Context<AppEnv>, limit = MAX_TEXT_BYTES): number | undefined {
  const declared = Number(c.req.header('content-length')) || undefined;
  checkSize(declared ?? 0, limit);
  return declared;
}

/** The chunks of an upload. One that stalls is given up, so that it cannot keep its memory from others. */
async function* arriving(body: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = body.getReader();
  let waitingSince: number | undefined;
  // Releasing the lock fails the read that is waiting.
  const watch = setInterval(() => Date.now() - (waitingSince ?? Infinity) >= STALL_MS && reader.releaseLock(), 1000);
  try {
    for (;;) {
      waitingSince = Date.now();
      const { done, value } = await reader.read();
      waitingSince = undefined;
      if (done) return;
      yield value;
    }
  } catch (cause) {
    throw new ContextfoldError('cancelled', 'the body broke off', { cause });
  } finally {
    clearInterval(watch);
    reader.releaseLock();
  }
}

/** Reads what is left of an upload and drops it, for at most this long. */
export async function discardBody({ body }: Request, ms: number): Promise<void> {
  if (!body || body.locked) return;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const patience = new Promise((resolve) => {
    timer = setTimeout(resolve, ms);
  });
  await Promise.race([body.pipeTo(new WritableStream()).catch(() => {}), patience]);
  clearTimeout(timer);
}

export interface ReadOptions {
  /** The body is a whole history, whose media is only passed on, so it may be larger. */
  readonly isHistory?: boolean;
  readonly engine?: EngineName;
}

/** Reserves memory as the chunks come. */
async function collect(
  c: Context<AppEnv>,
  chunks: AsyncIterable<Uint8Array> | [],
  limit: number,
  expected: number,
): Promise<Pages> {
  const pages = new Pages();
  let reserved = 0;
  for await (const chunk of chunks) {
    const size = pages.length + chunk.length;
    checkSize(size, limit);
    if (size > reserved) {
      reserved = Math.ceil(size / PAGE_BYTES) * PAGE_BYTES;
      await reserve(c, reserved, expected);
    }
    pages.append(chunk);
  }
  return pages;
}

/** The body, refused as soon as it is known to be over the limit, and with memory reserved for compacting it. */
export async function readBody(c: Context<AppEnv>, { isHistory, engine }: ReadOptions = {}): Promise<JsonBody> {
  const limit = isHistory ? MAX_BODY_BYTES : MAX_TEXT_BYTES;
  const declared = declaredLength(c, limit);
  const encoding = compressionOf(c.req.raw.headers);
  const expected =
    declared && !encoding ? Math.min(SHARE_BYTES, PEAK_PER_BYTE * declared) : MAX_BODY_BYTES + PAGE_BYTES;
  const sent = await collect(
    c,
    c.req.raw.body ? arriving(c.req.raw.body) : [],
    encoding ? MAX_TEXT_BYTES : limit,
    expected,
  );
  const pages = encoding ? await collect(c, decompress(sent.bytes(), encoding, limit), limit, expected) : sent;
  c.var.log.bytes = pages.length;
  const body = new JsonBody(pages, { limits: LIMITS, engine });
  await reserve(c, isHistory ? body.peakBytes : Math.max(body.peakBytes, 4 * pages.length));
  return body;
}

/** The body as JSON, whatever its content type says: curl calls it a form. */
export async function readJson(c: Context<AppEnv>, options: ReadOptions = {}): Promise<unknown> {
  return (await readBody(c, options)).parse(options.isHistory ? c.var.caller : undefined);
}

/** Encodes only as fast as the other side reads, and lets go of the pieces once it has ended. */
export function streamOf(pieces: readonly Piece[], onEnd: () => void, length?: number): ReadableStream<Uint8Array> {
  const chunks = encodeChunks(pieces);
  const source = {
    // Workers ignore a content-length header on a stream, and take the length from here.
    expectedLength: length,
    pull(controller: ReadableStreamDefaultController): void {
      const { value } = chunks.next();
      if (value) controller.enqueue(value);
      else {
        controller.close();
        onEnd();
      }
    },
    cancel(): void {
      chunks.return(undefined);
      onEnd();
    },
  };
  return new ReadableStream(source);
}

/** Like `c.json`, but what came from `readJson` goes back as it was sent. */
export function sendJson(c: Context<AppEnv>, value: unknown, status: 200 | 201 = 200): Response {
  return c.body(streamOf(jsonPieces(value), holdUntilSent(c)), status, { 'content-type': 'application/json' });
}
