// Writes the package's JavaScript to dist/; `tsc` adds the declarations. Node takes longer to load a hundred small
// modules than to build the vocabulary's table, so they are joined into a few. What entries share goes into chunks,
// which leaves one cache and one WASM instance however many entries a program imports.
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { build } from 'esbuild';
import './build-models.ts';

/** Not exported. `contextfold wrap` starts its host, and has a client load a hook, by the file's path. */
const WRAP_FILES = ['host', 'hooks/opencode', 'hooks/pi', 'hooks/preload'].map((name) => `src/cli/wrap/${name}.ts`);

const manifest: { bin: Record<string, string>; exports: Record<string, { default?: string }> } = JSON.parse(
  await readFile('package.json', 'utf8'),
);
const published = [
  ...Object.values(manifest.bin),
  ...Object.values(manifest.exports).flatMap((entry) => entry.default ?? []),
];

const { metafile, outputFiles } = await build({
  entryPoints: [...published.map((path) => path.replace(/^\.\/dist\/(.*)\.js$/, 'src/$1.ts')), ...WRAP_FILES],
  bundle: true,
  splitting: true,
  format: 'esm',
  target: 'es2023',
  packages: 'external',
  external: ['#*', 'cloudflare:*'],
  outbase: 'src',
  outdir: 'dist',
  chunkNames: 'chunks/[hash]',
  metafile: true,
  write: false,
  logLevel: 'warning',
  // esbuild has already printed what went wrong.
}).catch(() => process.exit(1));

// esbuild lists every chunk that an entry reaches, only to fix the order in which they run. No module has side effects,
// so the order does not matter, and a user's bundler would warn about each such line.
const BARE_CHUNK_IMPORT = /^import "[./]+(chunks\/)?\w+\.js";\n/gm;

for (const { path, text } of outputFiles) {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text.replace(BARE_CHUNK_IMPORT, ''));
}

// Chunks are named by their content, so those of earlier builds would pile up and be packed.
for (const name of await readdir('dist/chunks')) {
  if (!(`dist/chunks/${name}` in metafile.outputs)) await rm(`dist/chunks/${name}`, { force: true });
}
