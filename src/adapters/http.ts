// A provider request as it travels over HTTP, for the fetch wrapper and the proxy.
import type { Json } from '../formats/format.ts';
import { objectAt } from '../formats/shape.ts';
import { decodeBody } from '../json/decode.ts';
import { type JsonLimits, parseJson } from '../json/parse.ts';
import { stringifyJson } from '../json/stringify.ts';
import { hash } from '../kernels/index.ts';
import type { Endpoint } from './endpoints.ts';
import { replyOf, responseOf } from './http-reply.ts';
import type { AdapterSettings } from './options.ts';
import type { Pipeline } from './pipeline.ts';
import { type AdapterReport, skip } from './reporting.ts';

const DROP_BLOCK_BETA = 'thinking-binding-controls-2026-08-01';
const CREDENTIALS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key'];

export type Payload = string | Uint8Array<ArrayBuffer>;

export interface HttpCall {
  readonly endpoint: Endpoint;
  readonly headers: Headers;
  readonly payload: Payload;
  readonly settings: AdapterSettings;
  readonly limits?: JsonLimits;
  /** Who asks, and where. A hash of the provider's key is added to it. */
  readonly scope: string;
  readonly signal?: AbortSignal;
  send(payload: Payload, headers: Headers, signal?: AbortSignal): Promise<Response>;
}

export interface HttpOutcome {
  readonly response: Response;
  /** The report as it stands when the reply begins. A request that was skipped has none. */
  readonly report?: AdapterReport;
}

function headersFor(original: Headers, dropsBlocks = false): Headers {
  const headers = new Headers(original);
  headers.delete('content-length');
  const betas = headers.get('anthropic-beta');
  if (dropsBlocks && !betas?.includes(DROP_BLOCK_BETA)) {
    headers.set('anthropic-beta', betas ? `${betas},${DROP_BLOCK_BETA}` : DROP_BLOCK_BETA);
  }
  return headers;
}

/** Text if the bytes are text, so that a large body is not held twice while the provider answers. */
export function payloadOf(bytes: Uint8Array<ArrayBuffer>): Payload {
  try {
    return decodeBody(bytes);
  } catch {
    return bytes;
  }
}

export async function sendOverHttp(pipeline: Pipeline, http: HttpCall): Promise<HttpOutcome> {
  const { endpoint, headers, payload, settings, signal } = http;
  let request: Json;
  try {
    request = objectAt(parseJson(typeof payload === 'string' ? payload : decodeBody(payload), http.limits), '');
  } catch (error) {
    skip(error, settings);
    return { response: await http.send(payload, headersFor(headers), signal) };
  }
  const scope = `${http.scope} ${hash(JSON.stringify([endpoint.key, CREDENTIALS.map((name) => headers.get(name))]))}`;
  const { format, model } = endpoint;
  const reply = await pipeline({ request, format, model, scope, signal, settings }, async (call) => {
    const sent = call.body === request ? payload : stringifyJson(call.body);
    return replyOf(call, await http.send(sent, headersFor(headers, call.dropsBlocks), call.signal), endpoint);
  });
  return { response: responseOf(reply, endpoint), report: reply.report };
}
