// The wrapper around `fetch`, on either tokenizer.
import { JsonBody } from '../json/body.ts';
import { encodeWhole } from '../json/encode.ts';
import { Pages } from '../json/pages.ts';
import { textOf } from '../json/stringify.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import { endpointOf } from './endpoints.ts';
import { sendOverHttp } from './http.ts';
import { type AdapterOptions, type AdapterSettings, checkCallback, settingsOf } from './options.ts';
import { createPipeline } from './pipeline.ts';
import { skip } from './reporting.ts';

export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

export type CompactingFetchOptions = AdapterOptions & {
  /** What sends the request. The global `fetch` by default. */
  readonly fetch?: Fetch;
};

/** Only the path and origin are read, so any base will do for a relative URL. */
const ANY_BASE = 'http://localhost';

/** Undoes a `content-encoding`, or throws an error that says why it cannot. */
export type Decompress = (bytes: Uint8Array<ArrayBuffer>, encoding: string) => AsyncIterable<Uint8Array>;

/** Gives nothing for a compressed body that cannot be read, and says why. */
async function jsonOf(
  payload: string | Uint8Array<ArrayBuffer>,
  headers: Headers,
  settings: AdapterSettings,
  decompress: Decompress,
): Promise<JsonBody | undefined> {
  const options = { engine: settings.options.engine };
  const encoding = headers.get('content-encoding')?.toLowerCase() ?? 'identity';
  if (encoding === 'identity' || typeof payload === 'string') return JsonBody.of(payload, options);
  const pages = new Pages();
  try {
    for await (const chunk of decompress(payload, encoding)) pages.append(chunk);
    return new JsonBody(pages, options);
  } catch (error) {
    skip(error, settings);
    return undefined;
  }
}

export function createFetch(
  tokenizer: Tokenizer,
  decompress: Decompress,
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
    const json = await jsonOf(payload, headers, settings, decompress);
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
