// Runs inside the wrapped client.
import { endpointOf } from '../../../adapters/endpoints.ts';

/** Tells the proxy where the client was about to send the request. */
export const ORIGIN_HEADER = 'x-contextfold-origin';
/** Tells the proxy at what size the client compacts by itself, as a query string with a pair for each model. */
export const LIMITS_HEADER = 'x-contextfold-client-limits';
/** On the reply to a request that was a cut, a line for the person. */
export const NOTICE_HEADER = 'x-contextfold-notice';

/** What a plugin can add, since its client tells it more than a request does. */
export interface Plugin {
  readonly limits?: URLSearchParams;
  notify?(line: string): void;
}

/** Replaces `owner.fetch` by one that sends requests for a model's reply to the proxy, and all others as before. */
export function reroute(owner: { fetch: typeof fetch }, plugin: Plugin = {}): void {
  const proxy = process.env.CONTEXTFOLD_WRAP_URL;
  if (!proxy) return;
  // A client loads its plugins again on a reload, and the newest one is the first to see a request.
  const send = owner.fetch;
  const rerouted: typeof fetch = async (input, init) => {
    const request = typeof input === 'object' && 'url' in input ? input : undefined;
    const address = request?.url ?? String(input);
    if (!/^https?:/.test(address) || address.startsWith(proxy)) return send(input, init);
    const url = new URL(address);
    const headers = new Headers(init?.headers ?? request?.headers);
    if (!endpointOf(init?.method ?? request?.method ?? 'GET', url, headers)) return send(input, init);
    headers.set(ORIGIN_HEADER, url.origin);
    if (plugin.limits) headers.set(LIMITS_HEADER, String(plugin.limits));
    const target = proxy + url.pathname + url.search;
    const response = await send(request ? new Request(target, request) : target, { ...init, headers: [...headers] });
    const notice = response.headers.get(NOTICE_HEADER);
    if (notice) plugin.notify?.(notice);
    return response;
  };
  // Bun's `fetch` has methods of its own.
  owner.fetch = Object.setPrototypeOf(rerouted, send);
}
