// Runs the Worker in workerd on loopback, bundled and bound as wrangler.toml says. `wrangler dev` would add a file
// watcher, a debugger port and a second proxy, none of which a server needs.
import { execFile } from 'node:child_process';
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Miniflare } from 'miniflare';
import { unstable_getMiniflareWorkerOptions, unstable_readConfig } from 'wrangler';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const CONFIG = join(ROOT, 'wrangler.toml');
const OFFLINE = { WRANGLER_SEND_METRICS: 'false', WRANGLER_HIDE_BANNER: 'true' };

export interface ServeOptions {
  /** 0 takes any free port. */
  readonly port: number;
  /** The directory that holds stored conversations. Without it they last until the server stops. */
  readonly state?: string;
  /** Settings that override wrangler.toml and .dev.vars. */
  readonly vars?: Record<string, string>;
  readonly inspectorPort?: number;
  /** Takes the Worker's log in place of the terminal. */
  readonly onOutput?: (stdout: Readable, stderr: Readable) => void;
}

export interface Server {
  readonly url: string;
  readonly inspectorUrl: () => Promise<URL>;
  stop(): Promise<void>;
}

type Module = { type: 'ESModule' | 'CompiledWasm' | 'Data'; path: string; contents: Buffer };

/** Bundles the local entry with wrangler's own bundler, from a configuration that has no build step to repeat. */
async function bundle(compatibilityDate: string | undefined): Promise<Module[]> {
  const directory = await mkdtemp(join(tmpdir(), 'contextfold-'));
  try {
    const [config, out] = [join(directory, 'wrangler.json'), join(directory, 'out')];
    const main = join(ROOT, 'src/worker/local.ts');
    await writeFile(config, JSON.stringify({ name: 'local', main, compatibility_date: compatibilityDate }));
    const wrangler = join(ROOT, 'node_modules/wrangler/bin/wrangler.js');
    const args = [wrangler, 'deploy', '--dry-run', '--config', config, '--outdir', out];
    await promisify(execFile)(process.execPath, args, { env: { ...process.env, ...OFFLINE } });
    const assets = (await readdir(out)).filter((name) => /\.(wasm|bin)$/.test(name));
    return await Promise.all(
      ['local.js', ...assets].map(async (name) => ({
        type: name.endsWith('.js') ? 'ESModule' : name.endsWith('.wasm') ? 'CompiledWasm' : 'Data',
        path: join(ROOT, name),
        contents: await readFile(join(out, name)),
      })),
    );
  } finally {
    await rm(directory, { recursive: true });
  }
}

/** Needs `npm run build` to have run. */
export async function serve({ port, state, vars, inspectorPort, onOutput }: ServeOptions): Promise<Server> {
  const config = unstable_readConfig({ config: CONFIG });
  const { workerOptions } = unstable_getMiniflareWorkerOptions(config);
  const miniflare = new Miniflare({
    ...workerOptions,
    name: config.name,
    modules: await bundle(config.compatibility_date),
    modulesRoot: ROOT,
    bindings: { ...workerOptions.bindings, ...vars },
    host: '127.0.0.1',
    port,
    inspectorPort,
    durableObjectsPersist: state,
    handleRuntimeStdio: onOutput,
    // Otherwise Miniflare downloads sample values for `request.cf`.
    cf: false,
  });
  const { origin } = await miniflare.ready;
  return { url: origin, inspectorUrl: () => miniflare.getInspectorURL(), stop: () => miniflare.dispose() };
}
