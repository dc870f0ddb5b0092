// The entries for browsers, bundled as a user would bundle them: by name, with esbuild's defaults and `--minify`.
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { expect, test } from 'vitest';

async function bundled(entry) {
  const stdin = { contents: `export * from '${entry}';`, resolveDir: '.' };
  const options = { bundle: true, minify: true, format: 'esm', write: false, logLevel: 'silent' };
  const { outputFiles, warnings } = await build({ stdin, ...options });
  return { bytes: Buffer.from(outputFiles[0].contents), warnings };
}

test.each([
  ['contextfold/lite', 100_000],
  ['contextfold/ai-sdk/lite', 135_000],
  ['contextfold/fetch/lite', 150_000],
])('%s bundles with no warning to at most %i bytes gzipped', async (entry, most) => {
  const { bytes, warnings } = await bundled(entry);
  expect(warnings).toEqual([]);
  expect(gzipSync(bytes).length).toBeLessThanOrEqual(most);
});

test('the bundle of contextfold/lite holds its WASM', async () => {
  const { bytes } = await bundled('contextfold/lite');
  // A module at a data URL can import no file, so these bytes are all that it needs.
  const { compact } = await import(`data:text/javascript;base64,${bytes.toString('base64')}`);
  expect(compact([{ role: 'user', content: 'Hi' }]).report.engine).toBe('wasm');
});
