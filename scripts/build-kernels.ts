// Compiles assembly/ and packs the vocabulary into dist/kernels/load/, where the package's `#` imports point.
// The estimator's sketch goes to src/tokens/generated/, for tsc to compile with the rest.
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import asc from 'assemblyscript/asc';
import { VOCABULARY_BYTES } from '../src/tokens/layout.ts';
import { writeClasses } from './kernels/classes.ts';
import { writeMerges } from './kernels/merges.ts';
import { sketchOf } from './kernels/sketch.ts';
import { readTokens } from './kernels/tokens.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const OUT = `${ROOT}dist/kernels/load`;

/** Renames into place, so that a running dev server never reads half a file. */
async function write(path: string, contents: string | Uint8Array): Promise<void> {
  const draft = `${path}.${process.pid}.tmp`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(draft, contents);
  await rename(draft, path);
}

/** Workers import the binary itself, as they may not compile bytes. Elsewhere it is inlined, which needs no set-up. */
async function writeAsset(
  name: string,
  binary: string,
  bytes: Uint8Array,
  inlined: string,
  imported: string,
): Promise<void> {
  await write(`${OUT}/${binary}`, bytes);
  await write(`${OUT}/${name}.workerd.js`, `export { default } from './${binary}';\n`);
  await write(`${OUT}/${name}.default.js`, `export default '${inlined}';\n`);
  await write(`${OUT}/${name}.default.d.ts`, `declare const asset: string | ${imported};\nexport default asset;\n`);
}

async function compile(entry: string): Promise<Uint8Array> {
  let binary: Uint8Array = new Uint8Array();
  const { error } = await asc.main([entry, '--config', 'asconfig.json', '--baseDir', ROOT, '--pedantic'], {
    stderr: process.stderr,
    writeFile: (_name, contents) => {
      binary = contents as Uint8Array;
    },
  });
  if (error) throw error;
  return binary;
}

async function packVocabulary(tokens: string[]): Promise<Buffer> {
  const file = Buffer.alloc(VOCABULARY_BYTES);
  await writeClasses(file);
  writeMerges(file, tokens);
  return file;
}

const [wasm, core] = [await compile('assembly/index.ts'), await compile('assembly/core.ts')];
const tokens = readTokens();
const vocabulary = await packVocabulary(tokens);
await write(
  `${ROOT}src/tokens/generated/sketch.ts`,
  `export default '${sketchOf(tokens).toString('base64')}' as string;\n`,
);
await writeAsset('vocabulary', 'o200k.bin', vocabulary, vocabulary.toString('base64'), 'ArrayBuffer');
// Hex keeps repeated code aligned for gzip, and so comes out a fifth smaller than base64.
await writeAsset('wasm', 'kernels.wasm', wasm, Buffer.from(wasm).toString('hex'), 'WebAssembly.Module');
await writeAsset('wasm-core', 'core.wasm', core, Buffer.from(core).toString('hex'), 'WebAssembly.Module');
console.log(`kernels: ${wasm.length} bytes of WASM, ${vocabulary.length} bytes of vocabulary`);
