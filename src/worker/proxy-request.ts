// A generation request on its way through the proxy: sent on from its own bytes, or refused as too long.
import type { Context } from 'hono';
import { getRuntimeKey } from 'hono/adapter';
import type { Endpoint } from '../adapters/endpoints.ts';
import { ContextfoldError } from '../errors.ts';
import type { JsonBody } from '../json/body.ts';
import { encodedLength, encodeWhole } from '../json/encode.ts';
import type { Piece } from '../json/stringify.ts';
import { discardBody, MAX_BODY_BYTES, streamOf } from './body.ts';
import type { AppEnv } from './env.ts';
import { setAside } from './memory.ts';

const DISCARD_MS = 10_000;

/** What to send for an edit of `body`, which is set aside once that has been sent. */
export function outgoing(c: Context<AppEnv>, body: JsonBody, pieces: readonly Piece[]): BodyInit {
  // What compaction wrote stays in memory as strings, of up to two bytes a character.
  const writtenBytes = pieces.reduce((sum, piece) => sum + (typeof piece === 'string' ? 2 * piece.length : 0), 0);
  const onSent = (): void => setAside(c, body, writtenBytes);
  // workerd would keep its own copy of bytes until the reply. Node's fetch keeps a copy of a stream too.
  if (getRuntimeKey() === 'workerd') return streamOf(pieces, onSent, encodedLength(pieces));
  const bytes = encodeWhole(pieces);
  onSent();
  return bytes;
}

/**
 * Whether a request over our limit should go to the provider unread. Codex does not compact after an overflow error,
 * and its own compaction sends the whole history too, so a refusal would end its conversation for good.
 */
export function passesUnread({ req }: Context<AppEnv>): boolean {
  return req.header('x-codex-turn-metadata') !== undefined && Number(req.header('content-length')) > MAX_BODY_BYTES;
}

/** Each provider's error for a prompt beyond the context window, with the words that clients look for. */
function overflowError({ format }: Endpoint, reason: string): { type?: string; error: object } {
  const type = 'invalid_request_error';
  if (format === 'gemini') {
    const message = `The input token count exceeds the maximum number of tokens allowed: ${reason}`;
    return { error: { code: 400, message, status: 'INVALID_ARGUMENT' } };
  }
  if (!format.startsWith('openai')) return { type: 'error', error: { type, message: `prompt is too long: ${reason}` } };
  const message = `Your input exceeds the context window: ${reason}`;
  const param = format === 'openai-chat' ? 'messages' : 'input';
  return { error: { message, type, param, code: 'context_length_exceeded' } };
}

/**
 * Answers a request that is over our limits as the provider answers one that is over the model's, so that the client
 * compacts its history by itself, where a 413 would end the conversation. Any other error is thrown again.
 */
export async function refuseAsTooLong(c: Context<AppEnv>, endpoint: Endpoint, error: unknown): Promise<Response> {
  if (!ContextfoldError.is(error) || error.code !== 'too_large') throw error;
  c.var.log.code = error.code;
  // A client that is still uploading would see a closed connection and not the answer.
  await discardBody(c.req.raw, DISCARD_MS);
  const body = overflowError(endpoint, `for the Contextfold proxy, ${error.message}`);
  // A Responses stream reports an overflow as an event.
  if (endpoint.format === 'openai-responses' && c.req.header('accept')?.includes('text/event-stream')) {
    const response = { id: 'resp_too_long', object: 'response', status: 'failed', output: [], ...body };
    const event = JSON.stringify({ type: 'response.failed', sequence_number: 0, response });
    return c.body(`event: response.failed\ndata: ${event}\n\n`, 200, { 'content-type': 'text/event-stream' });
  }
  return c.json(body, 400);
}
