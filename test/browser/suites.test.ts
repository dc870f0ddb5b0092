// The suites that also run in Node and workerd, here on Chromium's WASM and its real IndexedDB.
import { build } from 'esbuild';
import { beforeAll, expect, it } from 'vitest';
import { decompressChecks } from '../adapters/decompress-checks.ts';
import { storeSuite } from '../conversation/store-suite.ts';
import { checks } from '../kernels/checks.ts';
import { useBrowser } from './browser.ts';
import { serveScripts } from './static-site.ts';

const ENTRY = `
  import { indexedDbStore } from '../../src/conversation/lite.ts';
  import { decompressChecks } from '../adapters/decompress-checks.ts';
  import { storeSuite } from '../conversation/store-suite.ts';
  import { checks } from '../kernels/checks.ts';
  globalThis.runKernelCheck = (name) => checks.find((check) => check.name === name).run();
  globalThis.runDecompressCheck = (name) => decompressChecks[name]();
  globalThis.runStoreCheck = (name) => storeSuite[name](() => indexedDbStore(name));`;

const open = useBrowser();
let script: string;

beforeAll(async () => {
  const stdin = { contents: ENTRY, resolveDir: import.meta.dirname };
  script = (await build({ stdin, bundle: true, format: 'esm', write: false })).outputFiles[0].text;
});

it.each([
  ...checks.map(({ name }) => ['kernels', name, 'runKernelCheck']),
  ...Object.keys(storeSuite).map((name) => ['IndexedDB', name, 'runStoreCheck']),
  ...Object.keys(decompressChecks).map((name) => ['decompress', name, 'runDecompressCheck']),
])('%s: %s', async (_suite, name, runner) => {
  const page = await open(await serveScripts({ '/main.js': script }));
  // A check throws when it fails.
  const run = page.evaluate(
    ([key, check]) => Promise.resolve(globalThis[key](check)).then(() => 'passed'),
    [runner, name],
  );
  await expect(run).resolves.toBe('passed');
});
