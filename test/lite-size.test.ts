import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';

it('keeps contextfold/lite within 102 KB gzipped, with its WASM', async () => {
  const bundle = readFileSync('dist/browser/contextfold-lite.js');
  expect(gzipSync(bundle).length).toBeLessThanOrEqual(102_000);
  // A module at a data URL can import no file, so these bytes are all that it needs.
  const { compact } = await import(`data:text/javascript;base64,${bundle.toString('base64')}`);
  expect(compact([{ role: 'user', content: 'Hi' }]).report.engine).toBe('wasm');
});
