import { once } from 'node:events';
import type { Server, ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { createAdaptorServer } from '@hono/node-server';
import { EnvHttpProxyAgent, setGlobalDispatcher } from 'undici';
import { ContextfoldError } from '../../errors.ts';

const LOOPBACK = '127.0.0.1';

export interface Listening {
  readonly url: string;
  /** Stops listening, and breaks off what is under way. */
  close(): Promise<void>;
}

/** The hosts that are reached without the company proxy that `HTTPS_PROXY` names: the user's, and this machine. */
export function noProxy({ no_proxy, NO_PROXY }: NodeJS.ProcessEnv): string {
  const theirs = no_proxy ?? NO_PROXY;
  return theirs === '*' ? theirs : [theirs, '127.0.0.1,localhost'].filter(Boolean).join(',');
}

/** An IPv6 address stands in brackets. */
export const asInUrl = (host: string): string => (isIPv6(host) ? `[${host}]` : host);

/**
 * The response as the server should send it. If its body fails, the connection ends after what has been written, where
 * the server would reset it and print the error.
 */
function forNode(response: Response, outgoing: ServerResponse): Response {
  if (!response.body) return response;
  const reader = response.body.getReader();
  const source: UnderlyingDefaultSource = {
    async pull(controller) {
      const read = await reader.read().catch(() => undefined);
      if (!read) outgoing.socket?.destroySoon();
      else if (read.done) controller.close();
      else controller.enqueue(read.value);
    },
    cancel: (reason) => reader.cancel(reason),
  };
  const sent = new Response(new ReadableStream(source, { highWaterMark: 0 }), response);
  // Unless it is told to stream, the server reads ahead, and sends a body that broke early as if it were whole.
  if (!sent.headers.has('content-length')) sent.headers.set('transfer-encoding', 'chunked');
  return sent;
}

function listenError(cause: NodeJS.ErrnoException, port: number, host: string): Error {
  if (cause.code === 'EADDRINUSE')
    return new ContextfoldError('busy', `port ${port} is in use; choose another with --port`);
  const isBadHost = cause.code === 'EADDRNOTAVAIL' || cause.syscall === 'getaddrinfo';
  return isBadHost
    ? new ContextfoldError('invalid_option', `--host: ${host} is not an address of this machine`)
    : cause;
}

/** Serves `fetch`, on loopback unless a `host` is given. Port 0 takes any free one. */
export async function listen(
  fetch: (request: Request) => Response | Promise<Response>,
  port: number,
  host = LOOPBACK,
): Promise<Listening> {
  // Node's own `fetch` ignores HTTPS_PROXY, and gives up on a model that thinks for five minutes.
  const patient = { headersTimeout: 0, bodyTimeout: 0 };
  setGlobalDispatcher(new EnvHttpProxyAgent({ ...patient, noProxy: noProxy(process.env), proxyTunnel: false }));
  const server = createAdaptorServer({
    async fetch(request, { outgoing }) {
      // The server makes the signal and the body when one is first read. Made after the client has hung up, the signal
      // would never abort and the body would seem empty.
      request.signal.throwIfAborted();
      return forNode(await fetch(request), outgoing as ServerResponse);
    },
    overrideGlobalObjects: false,
  }) as Server;
  // An agent's pause between requests is often longer than Node's five seconds, and the close would race its next one.
  server.keepAliveTimeout = 0;
  await once(server.listen(port, host), 'listening').catch((cause) => {
    throw listenError(cause, port, host);
  });
  return {
    url: `http://${asInUrl(host)}:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
