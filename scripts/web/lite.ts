// Builds the browser module of `contextfold/lite`, whose size is held to a limit and so gets more work than the others.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type BuildOptions, build, type Plugin, transform } from 'esbuild';
import { minify as oxc } from 'oxc-minify';
import { minify as terser } from 'terser';
import { privateNames } from './private-names.ts';

const ENTRY = 'src/lite.ts';
const MARK = 'private$';

const bundling = {
  entryPoints: [ENTRY],
  // This puts the WASM first, where gzip gives its digits a code of their own.
  inject: ['src/kernels/wasm/instance.ts'],
  bundle: true,
  format: 'esm',
  target: 'es2023',
  charset: 'utf8',
  minifySyntax: true,
  write: false,
  metafile: true,
} satisfies BuildOptions;

/** Marks the names in our own files, so that a library's property of the same name is left alone. */
function marking(names: readonly string[]): Plugin {
  const mangleProps = new RegExp(`^(${names.join('|')})$`);
  const mangleCache = Object.fromEntries(names.map((name) => [name, MARK + name]));
  return {
    name: 'mark-private-names',
    setup: ({ onLoad }) =>
      onLoad({ filter: /\.ts$/ }, async ({ path }) => {
        const { code } = await transform(await readFile(path), { loader: 'ts', mangleProps, mangleCache });
        return { contents: code };
      }),
  };
}

export async function buildLite(outfile: string): Promise<void> {
  const { metafile } = await build(bundling);
  const files = Object.keys(metafile.inputs).filter((file) => file.startsWith('src/'));
  const names = privateNames(ENTRY, files, 'src/formats/');
  const { outputFiles } = await build({ ...bundling, plugins: [marking(names)] });

  // Each of the two minifiers finds savings that the other misses.
  const first = await terser(outputFiles[0].text, {
    module: true,
    ecma: 2020,
    compress: { passes: 2, inline: 1, keep_fargs: false, sequences: false, comparisons: false },
    mangle: { properties: { regex: /^private\$/ } },
  });
  const { code, errors } = await oxc(outfile, first.code as string, { module: true, compress: { target: 'es2023' } });
  if (errors.length) throw new Error(errors[0].message);
  await mkdir(dirname(outfile), { recursive: true });
  await writeFile(outfile, code);
}
