// A provider request as it travels over HTTP, for the fetch wrapper and the proxy.
import type { Json } from '../formats/format.ts';
import { objectAt, stringAt } from '../formats/shape.ts';
import { jsonPieces, type Piece } from '../json/stringify.ts';
import { hash } from '../kernels/index.ts';
import type { Endpoint } from './endpoints.ts';
import type { AdapterReport } from './hooks.ts';
import { replyOf, responseOf } from './http-reply.ts';
import type { AdapterSettings } from './options.ts';
import type { Pipeline } from './pipeline.ts';
import { REQUEST_ID, skip } from './reporting.ts';

const DROP_BLOCK_BETA = 'thinking-binding-controls-2026-08-01';
const CREDENTIALS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key'];

export interface RequestBody {
  /** As it came. */
  readonly bytes: Piece;
  /** Throws if the body is not JSON. What is kept parsed for one `caller` is used for no other. */
  parse(caller: string): unknown;
}

export interface HttpCall {
  readonly endpoint: Endpoint;
  readonly headers: Headers;
  readonly body: RequestBody;
  readonly settings: AdapterSettings;
  /** Who asks, and where. A hash of the provider's key is added to it. */
  readonly scope: string;
  /** Set where the transport knows who asks. The provider's key, which a sign-in renews, then plays no part. */
  readonly endUser?: string;
  readonly signal?: AbortSignal;
  /** A request that goes on as it came is the one piece `body.bytes`. */
  send(pieces: readonly Piece[], headers: Headers, signal?: AbortSignal): Promise<Response>;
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

export async function sendOverHttp(pipeline: Pipeline, http: HttpCall): Promise<HttpOutcome> {
  const { endpoint, headers, body, settings, signal, endUser } = http;
  const credentials = endUser ? [] : [endpoint.key, CREDENTIALS.map((name) => headers.get(name))];
  const scope = `${http.scope} ${hash(JSON.stringify(credentials))}`;
  let request: Json;
  try {
    if (endpoint.obstacle) throw endpoint.obstacle;
    request = objectAt(body.parse(scope), '');
    // Many web apps call a route of their own `/api/chat` too, and name no model.
    if (endpoint.format === 'ollama') stringAt(request.model, 'model');
  } catch (error) {
    skip(error, settings);
    return { response: await http.send([body.bytes], headersFor(headers), signal) };
  }
  const { format, model, streams } = endpoint;
  const requestId = headers.get(REQUEST_ID) ?? undefined;
  const framing = await endpoint.framing?.();
  const reply = await pipeline(
    { request, format, model, scope, endUser, requestId, signal, settings, isReplyOpaque: !framing },
    async (call) => {
      const sent = headersFor(headers, call.dropsBlocks);
      // A host that has seen the key would refuse another body, or answer it with the reply that it gave before.
      if (call.purpose !== 'reply' || call.tally.recovered) sent.delete('idempotency-key');
      return replyOf(call, await http.send(jsonPieces(call.body), sent, call.signal), framing, streams);
    },
  );
  return { response: responseOf(reply, framing), report: reply.report };
}
