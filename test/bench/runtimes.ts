// Each runtime answers the commands of contests.ts. All are timed from outside, as workerd's own clock stands still.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { Miniflare } from 'miniflare';
import { launchChromium } from '../browser/browser.ts';
import { commands } from './contests.ts';
import { peers } from './peers.ts';

export interface Runtime {
  readonly name: string;
  ask(command: string, ...values: unknown[]): Promise<unknown>;
  close(): unknown;
}

const here = (file) => fileURLToPath(new URL(file, import.meta.url));
const BUNDLE = { bundle: true, write: false, logLevel: 'error' } as const;

/** Bundles a Worker once, and returns what starts it in a new isolate. */
export async function workerStarter(entry: string) {
  const binaries = new Map();
  const setup = (plugin) =>
    plugin.onResolve({ filter: /\.(wasm|bin)$/ }, ({ path, resolveDir }) => {
      const type = path.endsWith('.wasm') ? 'CompiledWasm' : 'Data';
      binaries.set(path, { type, path: `/${basename(path)}`, contents: readFileSync(join(resolveDir, path)) });
      return { path: `./${basename(path)}`, external: true };
    });
  const plugins = [{ name: 'binaries', setup }];
  const { outputFiles } = await build({
    ...BUNDLE,
    entryPoints: [here(entry)],
    format: 'esm',
    conditions: ['workerd'],
    plugins,
  });
  const modules = [{ type: 'ESModule', path: '/main.js', contents: outputFiles[0].text }, ...binaries.values()];
  return () => new Miniflare({ modules, modulesRoot: '/', compatibilityDate: '2026-04-01', cf: false });
}

async function node(): Promise<Runtime> {
  return {
    name: `Node ${process.versions.node}`,
    ask: async (command, ...values) => commands[command](...values, peers),
    close() {},
  };
}

async function workerd(): Promise<Runtime> {
  const worker = (await workerStarter('worker.ts'))();
  return {
    name: 'workerd',
    async ask(...message) {
      const response = await worker.dispatchFetch('http://localhost/', {
        method: 'POST',
        body: JSON.stringify(message),
      });
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    },
    close: () => worker.dispose(),
  };
}

async function chromium(): Promise<Runtime | undefined> {
  const browser = await launchChromium().catch((error) => console.error(`Skipping Chromium. ${error.message}`));
  if (!browser) return undefined;
  const { outputFiles } = await build({ ...BUNDLE, entryPoints: [here('contests.ts')], globalName: 'bench' });
  const page = await browser.newPage();
  await page.addScriptTag({ content: `(() => { ${outputFiles[0].text}; globalThis.bench = bench; })()` });
  return {
    name: `Chromium ${browser.version().split('.')[0]}`,
    ask: (command, ...values) =>
      page.evaluate(
        ([name, json]) => globalThis.bench.commands[name](...JSON.parse(json)),
        [command, JSON.stringify(values)],
      ),
    close: () => browser.close(),
  };
}

export const RUNTIMES = { node, workerd, chromium };
