import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createAdaptorServer } from '@hono/node-server';
import { EnvHttpProxyAgent, setGlobalDispatcher } from 'undici';
import { ContextfoldError } from '../../errors.ts';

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

/** Unless it is told to stream, the server reads ahead, and sends a body that broke early as if it were whole. */
function chunked(response: Response): Response {
  if (response.body && !response.headers.has('content-length')) response.headers.set('transfer-encoding', 'chunked');
  return response;
}

/** Serves `fetch` on loopback. Port 0 takes any free one. */
export async function listen(
  fetch: (request: Request) => Response | Promise<Response>,
  port: number,
): Promise<Listening> {
  // Node's own `fetch` ignores HTTPS_PROXY, and gives up on a model that thinks for five minutes.
  const patient = { headersTimeout: 0, bodyTimeout: 0 };
  setGlobalDispatcher(new EnvHttpProxyAgent({ ...patient, noProxy: noProxy(process.env), proxyTunnel: false }));
  const server = createAdaptorServer({
    fetch: async (request) => chunked(await fetch(request)),
    overrideGlobalObjects: false,
  }) as Server;
  // An agent's pause between requests is often longer than Node's five seconds, and the close would race its next one.
  server.keepAliveTimeout = 0;
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((cause) => {
    if (cause.code !== 'EADDRINUSE') throw cause;
    throw new ContextfoldError('busy', `port ${port} is in use; choose another with --port`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
