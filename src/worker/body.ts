import type { Context } from 'hono';
import { ContextfoldError } from '../errors.ts';
import { decodeBody } from '../json/decode.ts';
import { type JsonLimits, parseJson } from '../json/parse.ts';
import { jsonPieces } from '../json/stringify.ts';
import type { AppEnv } from './env.ts';
import { LARGE_BYTES, waitForRoom } from './room.ts';

export const MAX_BODY_BYTES = 17 * 2 ** 20;
export const JSON_LIMITS: JsonLimits = { maxValues: 500_000, maxMemory: 96 * 2 ** 20 };
const CHUNK_LENGTH = 2 ** 16;

function checkSize(bytes: number): void {
  if (bytes <= MAX_BODY_BYTES) return;
  throw new ContextfoldError('too_large', `the body is over the limit of ${MAX_BODY_BYTES / 2 ** 20} MiB`);
}

async function* arriving({ body }: Request): AsyncGenerator<Uint8Array> {
  try {
    yield* body?.values({ preventCancel: true }) ?? [];
  } catch (cause) {
    throw new ContextfoldError('cancelled', 'the body broke off', { cause });
  }
}

/** The body, refused as soon as it is known to be over the limit. A large one is read only once there is room. */
export async function readBytes(c: Context<AppEnv>): Promise<Uint8Array<ArrayBuffer>> {
  const declared = Number(c.req.header('content-length')) || undefined;
  checkSize(declared ?? 0);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of arriving(c.req.raw)) {
    const wasSmall = size < LARGE_BYTES;
    chunks.push(chunk);
    size += chunk.length;
    checkSize(size);
    if (wasSmall && size >= LARGE_BYTES) await waitForRoom(c, declared ?? MAX_BODY_BYTES);
  }
  c.var.log.bytes = size;
  // A Blob would make one copy more.
  const bytes = new Uint8Array(size);
  let filled = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  return bytes;
}

export const jsonOf = (bytes: Uint8Array): unknown => parseJson(decodeBody(bytes), JSON_LIMITS);

/** The body as JSON, whatever its content type says: curl calls it a form. */
export const readJson = async (c: Context<AppEnv>): Promise<unknown> => jsonOf(await readBytes(c));

/** Encodes a chunk at a time, so that a large reply is never in memory a second time. */
function* chunksOf(pieces: readonly string[]): Generator<Uint8Array, undefined> {
  const encoder = new TextEncoder();
  let chunk = new Uint8Array(CHUNK_LENGTH);
  let filled = 0;
  for (let rest of pieces) {
    while (rest) {
      const { read, written } = encoder.encodeInto(rest.slice(0, CHUNK_LENGTH + 1), chunk.subarray(filled));
      filled += written;
      rest = rest.slice(read);
      if (!rest) break;
      yield chunk.subarray(0, filled);
      chunk = new Uint8Array(CHUNK_LENGTH);
      filled = 0;
    }
  }
  yield chunk.subarray(0, filled);
}

/** Like `c.json`, but what came from `readJson` goes back as it was sent. */
export function sendJson(c: Context<AppEnv>, value: unknown, status: 200 | 201 = 200): Response {
  const chunks = chunksOf(jsonPieces(value));
  const stream = new ReadableStream({
    pull(controller) {
      const { value: chunk } = chunks.next();
      if (chunk) controller.enqueue(chunk);
      else controller.close();
    },
  });
  return c.body(stream, status, { 'content-type': 'application/json' });
}
