// The benchmark empties caches that the package does not export, so it bundles the source itself, as the build does.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { Miniflare } from 'miniflare';

const here = (file) => fileURLToPath(new URL(file, import.meta.url));

const pieceCaches = {
  name: 'piece-caches',
  setup: (plugin) =>
    plugin.onLoad({ filter: /tokens[\\/]js[\\/]count\.ts$/ }, ({ path }) => ({
      contents: `${readFileSync(path, 'utf8')}\nglobalThis.jsPieceCaches = [shortCache, longCache];`,
      loader: 'ts',
    })),
};

export function bundle(entry: string, { plugins = [], ...options } = {}) {
  const common = { bundle: true, write: false, target: 'es2023', logLevel: 'error' } as const;
  return build({ ...common, entryPoints: [here(entry)], plugins: [pieceCaches, ...plugins], ...options });
}

/** Bundles a file of the benchmark and loads it into this process. */
export async function importBundled(entry: string) {
  const outfile = here(`../../build/bench/${basename(entry, '.ts')}.mjs`);
  await bundle(entry, { format: 'esm', packages: 'external', external: ['#*'], write: true, outfile });
  return import(pathToFileURL(outfile).href);
}

/** Bundles a Worker once, and returns what starts it in a new isolate. */
export async function workerStarter(entry: string, settings = {}) {
  const binaries = new Map();
  const setup = (plugin) =>
    plugin.onResolve({ filter: /\.(wasm|bin)$/ }, ({ path, resolveDir }) => {
      const type = path.endsWith('.wasm') ? 'CompiledWasm' : 'Data';
      binaries.set(path, { type, path: `/${basename(path)}`, contents: readFileSync(join(resolveDir, path)) });
      return { path: `./${basename(path)}`, external: true };
    });
  const { outputFiles } = await bundle(entry, {
    format: 'esm',
    conditions: ['workerd'],
    external: ['cloudflare:*'],
    plugins: [{ name: 'binaries', setup }],
  });
  const modules = [{ type: 'ESModule', path: '/main.js', contents: outputFiles[0].text }, ...binaries.values()];
  return () => new Miniflare({ modules, modulesRoot: '/', compatibilityDate: '2026-04-01', cf: false, ...settings });
}
