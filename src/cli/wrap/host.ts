// The process that holds a wrapped client's proxy. It is apart from `wrap`'s own, so that it can stay for conversations
// which the client leaves running in the background. It talks to `wrap` through Node's channel between them.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ContextfoldError } from '../../errors.ts';
import type { Env } from '../../worker/env.ts';
import { configuredOptions } from '../../worker/proxy-options.ts';
import { noProxy } from '../server/listen.ts';
import type { Launch, Wrapped } from './client.ts';
import { clientFor } from './clients.ts';
import { billLine, firstLine, warningsOf } from './lines.ts';
import { liveView } from './live.ts';
import { startProxy } from './proxy.ts';
import { Watch } from './watch.ts';

/** `wrap`'s first message. Its second says that the client has ended, and is answered with the last line. */
export interface Order {
  readonly command: string;
  readonly args: readonly string[];
  readonly settings: Env;
  readonly state: string;
}

/** The answer to an order: how to start the client, and what to say first. */
export interface Start {
  readonly launch: Launch;
  readonly lines: readonly string[];
}

/** Comes in place of either answer. */
export interface Failure {
  readonly failure: string;
  /** The client's program was not found. */
  readonly isMissing?: boolean;
}

/** How long the last line waits for work that outlasts the last reply. */
const LAST_LINE_WAIT_MS = 500;

/** `wrap` may have been killed, and then there is nobody to tell. */
const answer = (message: Start | Failure | string): Promise<unknown> =>
  new Promise((resolve) => process.send?.(message, undefined, {}, resolve));

const wrapHasGone = once(process, 'disconnect');
const nextMessage = (): Promise<unknown[]> => Promise.race([once(process, 'message'), wrapHasGone]);

async function host({ command, args, settings, state }: Order): Promise<void> {
  const client = clientFor(command);
  const proxyOptions = configuredOptions(settings);
  const watch = new Watch();
  const bill = (): string => billLine(watch, Boolean(proxyOptions.observe));
  const live = liveView(watch.conversations, () => ({
    client: client.title,
    bill: bill(),
    warnings: warningsOf(watch),
  }));
  const proxy = await startProxy({ env: settings, state, watch, live, client: () => wrapped });

  const direct = noProxy(process.env);
  const env = { ...process.env, NO_PROXY: direct, no_proxy: direct };
  const wrapped: Wrapped = await client.launch({ command, args, env, state, route: proxy.route });
  const lines = wrapped.bypass
    ? [`starting ${client.title} without the proxy, since ${wrapped.bypass}.`]
    : [firstLine(client.title, proxyOptions), `see what the model reads at ${proxy.url}${live.path}`];
  const clientHasEnded = nextMessage();
  await answer({ launch: { args: wrapped.args, env: { ...env, ...wrapped.env } }, lines });
  await clientHasEnded;

  const { ended } = (await wrapped.finish?.()) ?? {};
  const outcome = (): string => [bill(), ...warningsOf(watch)].join(' ');
  if (ended) {
    const staying = `${client.title} goes on in the background, and the proxy stays until that ends.`;
    await answer(watch.figures.requests > 0 ? `${staying} So far: ${outcome()}` : staying);
    await ended;
    await proxy.close();
  } else {
    await proxy.close();
    const isIdle = await Promise.race([proxy.idle().then(() => true), sleep(LAST_LINE_WAIT_MS, false)]);
    const unused = `no request came through the proxy. ${client.bypass}`;
    const unfinished = isIdle ? '' : ' A summary that is still being written is not counted.';
    await answer(watch.figures.requests > 0 ? outcome() + unfinished : unused);
  }
  // A summary that has been paid for is kept for the next run.
  await proxy.idle();
}

try {
  const [order] = await nextMessage();
  if (order) await host(order as Order);
} catch (error) {
  const { message, stack = message, code, syscall } = error as NodeJS.ErrnoException;
  const isMissing = code === 'ENOENT' && Boolean(syscall?.startsWith('spawn'));
  await answer({ failure: ContextfoldError.is(error) || syscall ? message : stack, isMissing });
}
process.exit();
