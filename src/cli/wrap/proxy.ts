// The server behind a wrapped client. Its upstreams are the ones that the client would have used.
import { join } from 'node:path';
import type { Env } from '../../worker/env.ts';
import { type Figures, type StatsStore, sumOf } from '../../worker/stats/figures.ts';
import { checkedUrl } from '../../worker/upstreams.ts';
import { localApp } from '../server/app.ts';
import { type Listening, listen } from '../server/listen.ts';
import { statsIn } from '../server/stats-files.ts';
import type { Wrapping } from './client.ts';

export interface ClientProxy extends Listening, Pick<Wrapping, 'route'> {
  /** The sum over this run's requests. */
  figures(): Figures;
}

export async function startProxy(options: Env['CONTEXTFOLD_PROXY_OPTIONS'], state: string): Promise<ClientProxy> {
  const files = statsIn(join(state, 'stats'));
  let figures = sumOf([]);
  const stats: StatsStore = {
    read: files.read,
    add(caller, row) {
      figures = sumOf([figures, row]);
      return files.add(caller, row);
    },
  };
  const app = localApp({ stats });
  const upstreams = new Map<string, (headers: Headers) => string>();

  const server = await listen((request) => {
    const name = new URL(request.url).pathname.split('/')[2];
    const upstream = upstreams.get(name)?.(request.headers);
    return app.fetch(request, {
      CONTEXTFOLD_PROXY_OPTIONS: options,
      CONTEXTFOLD_UPSTREAMS: upstream && `${name}=${upstream}`,
    });
  }, 0);

  return {
    ...server,
    figures: () => figures,
    route(upstream) {
      const name = crypto.randomUUID();
      if (typeof upstream === 'string') {
        const { href } = checkedUrl(upstream.trim(), "the client's base URL");
        upstreams.set(name, () => href);
      } else {
        upstreams.set(name, upstream);
      }
      return `${server.url}/upstreams/${name}`;
    },
  };
}
