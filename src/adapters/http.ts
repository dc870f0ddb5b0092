// A provider request as it travels over HTTP, for the fetch wrapper and the proxy.
import type { Json } from '../formats/format.ts';
import { isObject, objectAt } from '../formats/shape.ts';
import { decodeBody } from '../json/decode.ts';
import { type JsonLimits, parseJson } from '../json/parse.ts';
import { stringifyJson } from '../json/stringify.ts';
import type { CompactOptions } from '../options.ts';
import type { Endpoint } from './endpoints.ts';
import type { Lessons } from './lessons.ts';
import type { Hooks } from './options.ts';
import { sendCompacted, skip } from './recovery.ts';
import { mayBeRejection } from './rejections.ts';

const DROP_BLOCK_BETA = 'thinking-binding-controls-2026-08-01';

export type Payload = string | Uint8Array<ArrayBuffer>;

export interface HttpCall extends Hooks {
  readonly endpoint: Endpoint;
  readonly headers: Headers;
  readonly payload: Payload;
  readonly options: CompactOptions;
  readonly limits?: JsonLimits;
  readonly lessons: Lessons;
  readonly scope: string;
  send(payload: Payload, headers: Headers): Promise<Response>;
}

/** The API takes `block_binding` with these two kinds of thinking only. A caller's own choice stands. */
function withDropBlock(body: Json): Json | undefined {
  const { thinking } = body;
  if (!isObject(thinking) || (thinking.type !== 'adaptive' && thinking.type !== 'enabled')) return undefined;
  const binding = isObject(thinking.block_binding) ? thinking.block_binding : {};
  if (binding.prefix_mismatch_behavior) return undefined;
  return { ...body, thinking: { ...thinking, block_binding: { ...binding, prefix_mismatch_behavior: 'drop_block' } } };
}

function headersFor(original: Headers, dropsBlocks: boolean): Headers {
  const headers = new Headers(original);
  headers.delete('content-length');
  const betas = headers.get('anthropic-beta');
  if (dropsBlocks && !betas?.includes(DROP_BLOCK_BETA)) {
    headers.set('anthropic-beta', betas ? `${betas},${DROP_BLOCK_BETA}` : DROP_BLOCK_BETA);
  }
  return headers;
}

async function refusalOf(response: Response): Promise<string | undefined> {
  if (!mayBeRejection(response.status)) return undefined;
  // A body that breaks off is for the caller to find, when they read it.
  return response
    .clone()
    .text()
    .catch(() => undefined);
}

/** Text if the bytes are text, so that a large body is not held twice while the provider answers. */
export function payloadOf(bytes: Uint8Array<ArrayBuffer>): Payload {
  try {
    return decodeBody(bytes);
  } catch {
    return bytes;
  }
}

export function sendOverHttp(call: HttpCall): Promise<Response> {
  const { endpoint, headers, payload } = call;
  let request: Json;
  try {
    request = objectAt(parseJson(typeof payload === 'string' ? payload : decodeBody(payload), call.limits), '');
  } catch (error) {
    skip(error, call);
    return call.send(payload, headersFor(headers, false));
  }
  return sendCompacted({
    ...call,
    request,
    options: { ...call.options, format: endpoint.format, model: call.options.model ?? endpoint.model },
    scope: `${call.scope} ${endpoint.model ?? (typeof request.model === 'string' && request.model)}`,
    withDropBlock: (body) => (endpoint.format === 'anthropic' ? withDropBlock(body) : undefined),
    send: (body, dropsBlocks) =>
      call.send(body === request ? payload : stringifyJson(body), headersFor(headers, dropsBlocks)),
    refusalOf,
  });
}
