import { JsonBody } from '../json/body.ts';
import { encodeWhole } from '../json/encode.ts';
import { type Piece, textOf } from '../json/stringify.ts';
import { endpointOf } from './endpoints.ts';
import { sendOverHttp } from './http.ts';
import { type AdapterOptions, checkCallback, settingsOf } from './options.ts';
import { createPipeline } from './pipeline.ts';

export type { AdapterReport } from './reporting.ts';

export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

export type CompactingFetchOptions = AdapterOptions & {
  /** What sends the request. The global `fetch` by default. */
  readonly fetch?: Fetch;
};

/** Only the path and origin are read, so any base will do for a relative URL. */
const ANY_BASE = 'http://localhost';

/**
 * A `fetch` that compacts Anthropic, OpenAI and Gemini generation requests, and passes all others on untouched. Make
 * one and keep it: it remembers the model's look-ups, and what providers have refused.
 *
 * @example
 * const client = new Anthropic({ fetch: compactingFetch({ budget: 100_000 }) });
 */
export function compactingFetch({ fetch: given, ...rest }: CompactingFetchOptions = {}): Fetch {
  checkCallback('fetch', given);
  const settings = settingsOf(rest);
  // Taken now, so that the result can itself be installed as the global.
  const send = given ?? globalThis.fetch;
  const pipeline = createPipeline();

  return async (input, init) => {
    const request = typeof input === 'object' && 'url' in input ? input : undefined;
    const url = new URL(request?.url ?? String(input), ANY_BASE);
    const headers = new Headers(init?.headers ?? request?.headers);
    const endpoint = endpointOf(init?.method ?? request?.method ?? 'GET', url, headers);
    const body = init?.body ?? request?.body;
    // A form gets its content type from the body, and is no generation request.
    if (!endpoint || !body || body instanceof FormData || body instanceof URLSearchParams) return send(input, init);
    const payload = typeof body === 'string' ? body : new Uint8Array(await new Response(body).arrayBuffer());
    const json = JsonBody.of(payload, { engine: settings.options.engine });
    // The `fetch` beneath gets text for text, as it may well read it.
    const write = typeof payload === 'string' ? textOf : encodeWhole;
    const payloadOf = (pieces: readonly Piece[]): BodyInit => (pieces[0] === json.bytes ? payload : write(pieces));
    const { response } = await sendOverHttp(pipeline, {
      endpoint,
      headers,
      body: json,
      settings,
      scope: url.origin,
      signal: init?.signal ?? request?.signal,
      send: (pieces, headers, signal) => send(input, { ...init, headers, body: payloadOf(pieces), signal }),
    });
    return response;
  };
}
