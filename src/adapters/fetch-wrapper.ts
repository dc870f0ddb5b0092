// The wrapper around `fetch`, on either tokenizer.
import { encodeWhole } from '../json/encode.ts';
import { textOf } from '../json/stringify.ts';
import type { EngineName } from '../kernels/kernels.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import { endpointOf } from './endpoints.ts';
import { type RequestBody, sendOverHttp } from './http.ts';
import { type AdapterOptions, checkCallback, settingsOf } from './options.ts';
import { createPipeline } from './pipeline.ts';
import { skip } from './reporting.ts';

export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

export type CompactingFetchOptions = AdapterOptions & {
  /** What sends the request. The global `fetch` by default. */
  readonly fetch?: Fetch;
};

/** Only the path and origin are read, so any base will do for a relative URL. */
const ANY_BASE = 'http://localhost';

/** Reads a request's body, which `encoding` may have compressed. It throws an error that says why if it cannot. */
export type BodyReader = (
  payload: string | Uint8Array<ArrayBuffer>,
  encoding: string | undefined,
  engine?: EngineName,
) => Promise<RequestBody>;

export function createFetch(
  tokenizer: Tokenizer,
  readBody: BodyReader,
  { fetch: given, ...rest }: CompactingFetchOptions,
): Fetch {
  checkCallback('fetch', given);
  const settings = settingsOf(rest);
  // Taken now, so that the result can itself be installed as the global.
  const send = given ?? globalThis.fetch;
  const pipeline = createPipeline(tokenizer);

  return async (input, init) => {
    const request = typeof input === 'object' && 'url' in input ? input : undefined;
    const url = new URL(request?.url ?? String(input), ANY_BASE);
    const headers = new Headers(init?.headers ?? request?.headers);
    const endpoint = endpointOf(init?.method ?? request?.method ?? 'GET', url, headers);
    const body = init?.body ?? request?.body;
    // A form gets its content type from the body, and is no generation request.
    if (!endpoint || !body || body instanceof FormData || body instanceof URLSearchParams) return send(input, init);
    if (endpoint.obstacle) {
      skip(endpoint.obstacle, settings);
      return send(input, init);
    }
    const payload = typeof body === 'string' ? body : new Uint8Array(await new Response(body).arrayBuffer());
    const encoding = headers.get('content-encoding')?.toLowerCase().replace('identity', '') || undefined;
    const json = await readBody(payload, encoding, settings.options.engine).catch((error) => skip(error, settings));
    if (!json) return send(input, { ...init, body: payload });
    // The `fetch` beneath gets text for text, as it may well read it.
    const write = typeof payload === 'string' ? textOf : encodeWhole;
    const { response } = await sendOverHttp(pipeline, {
      endpoint,
      headers,
      body: json,
      settings,
      scope: url.origin,
      signal: init?.signal ?? request?.signal,
      send(pieces, headers, signal) {
        const isUnchanged = pieces[0] === json.bytes;
        if (!isUnchanged) headers.delete('content-encoding');
        return send(input, { ...init, headers, body: isUnchanged ? payload : write(pieces), signal });
      },
    });
    return response;
  };
}
