import type { Context } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { ContextfoldError } from '../errors.ts';
import { decodeBody } from '../json/decode.ts';
import { type JsonLimits, parseJson } from '../json/parse.ts';
import { jsonPieces } from '../json/stringify.ts';
import type { AppEnv } from './env.ts';

export const MAX_BODY_BYTES = 17 * 2 ** 20;
export const JSON_LIMITS: JsonLimits = { maxValues: 500_000 };
const CHUNK_LENGTH = 2 ** 16;

const limitBody = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError() {
    throw new ContextfoldError('too_large', `the body is over the limit of ${MAX_BODY_BYTES / 2 ** 20} MiB`);
  },
});

/** The body, refused as soon as it is known to be over the limit. */
export async function readBytes(c: Context<AppEnv>): Promise<Uint8Array<ArrayBuffer>> {
  await limitBody(c, async () => {});
  // `c.req.arrayBuffer()` would hold on to the bytes for the rest of the request.
  const bytes = new Uint8Array(await c.req.raw.arrayBuffer());
  c.var.log.bytes = bytes.length;
  return bytes;
}

export const readText = async (c: Context<AppEnv>): Promise<string> => decodeBody(await readBytes(c));

/** The body as JSON, whatever its content type says: curl calls it a form. */
export const readJson = async (c: Context<AppEnv>): Promise<unknown> => parseJson(await readText(c), JSON_LIMITS);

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
