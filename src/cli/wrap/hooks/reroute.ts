// Runs inside the wrapped client.
import { endpointOf } from '../../../adapters/endpoints.ts';

/** Tells the proxy where the client was about to send the request. */
export const ORIGIN_HEADER = 'x-contextfold-origin';

/** Replaces `owner.fetch` by one that sends requests for a model's reply to the proxy, and all others as before. */
export function reroute(owner: { fetch: typeof fetch }): void {
  const proxy = process.env.CONTEXTFOLD_WRAP_URL;
  if (!proxy) return;
  const send = owner.fetch;
  const rerouted: typeof fetch = async (input, init) => {
    const request = typeof input === 'object' && 'url' in input ? input : undefined;
    const address = request?.url ?? String(input);
    if (!/^https?:/.test(address) || address.startsWith(proxy)) return send(input, init);
    const url = new URL(address);
    const headers = new Headers(init?.headers ?? request?.headers);
    if (!endpointOf(init?.method ?? request?.method ?? 'GET', url, headers)) return send(input, init);
    headers.set(ORIGIN_HEADER, url.origin);
    const target = proxy + url.pathname + url.search;
    return send(request ? new Request(target, request) : target, { ...init, headers: [...headers] });
  };
  // Bun's `fetch` has methods of its own.
  owner.fetch = Object.setPrototypeOf(rerouted, send);
}
