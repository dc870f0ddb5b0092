import { expect, test } from 'vitest';
import { dedupLines, hash, jaccard, minhash, sharedRuns } from '../../src/kernels/index.ts';
import { checks } from './checks.ts';

for (const { name, run } of checks) test(name, run, 60_000);

test.each([
  ['invalid_request', 'text', () => hash(7)],
  ['invalid_request', 'text', () => minhash(undefined)],
  ['invalid_request', 'b', () => jaccard(minhash('a'), new Uint32Array(64))],
  ['invalid_request', 'texts', () => sharedRuns('a')],
  ['invalid_request', 'texts[1]', () => sharedRuns(['a', null])],
  ['invalid_option', 'options', () => hash('a', 'js')],
  ['invalid_option', 'engine', () => hash('a', { engine: 'native' })],
  ['invalid_option', 'seed', () => hash('a', { seed: 1 })],
  ['invalid_option', 'fold', () => dedupLines('a', { fold: 'no' })],
  ['invalid_option', 'minLines', () => sharedRuns([], { minLines: 0 })],
])('a bad argument throws %s at %s', (code, path, call) => {
  expect(call).toThrow(expect.objectContaining({ name: 'ContextfoldError', code, path }));
});
