import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import xxhash from 'xxhash-wasm';
import { dedupLines, hash, jaccard, minhash, sharedRuns } from '../../src/kernels/index.ts';
import { fullInstance } from '../../src/kernels/wasm/full.ts';
import { instance } from '../../src/kernels/wasm/instance.ts';
import { o200k } from '../../src/tokens/o200k.ts';
import { trickyText } from './generators.ts';

const memorySize = () => instance().exports.memory.buffer.byteLength;
afterEach(() => vi.restoreAllMocks());

test('hash equals xxhash-wasm on both engines', async () => {
  const { h64 } = await xxhash();
  const equal = (text) => hash(text) === h64(text) && hash(text, { engine: 'js' }) === h64(text);
  fc.assert(fc.property(trickyText, equal), { seed: 7, numRuns: 500 });
});

test('memory stays flat over 10,000 calls', () => {
  const [first, before] = [fullInstance(), memorySize()];
  for (let call = 0; call < 10_000; call++) {
    const text = `\x1b[1mcall ${call} of many, with 日本語 in it\n`.repeat(20);
    o200k.count(text);
    hash(text);
    jaccard(minhash(text), minhash(dedupLines(text).text));
    sharedRuns([text, text]);
  }
  expect(instance()).toBe(first);
  expect(memorySize()).toBe(before);
}, 60_000);

test.each([
  ['its text', () => hash('x'.repeat(20e6))],
  ['work space', () => dedupLines(`\x1b[1m${'x'.repeat(8e6)}`)],
])('a huge call does not keep the memory for %s', (_what, call) => {
  call();
  expect(memorySize()).toBeLessThan(8e6);
  expect(o200k.count('Hello, world!')).toBe(4);
});

test('the JS engine takes over where WASM may not be compiled, and asks only once', async () => {
  const refuse = vi.spyOn(WebAssembly, 'Module').mockImplementation(function refused() {
    throw new WebAssembly.CompileError('Refused by the Content Security Policy');
  });
  vi.resetModules();
  const kernels = await import('../../src/kernels/index.ts');
  const tokens = await import('../../src/tokens/o200k.ts');
  expect(refuse).not.toHaveBeenCalled();
  expect(kernels.activeEngine()).toBe('js');
  expect(kernels.hash('abc')).toBe(0x44bc2cf5ad770999n);
  expect(tokens.o200k.count('Hello, world!')).toBe(4);
  expect(refuse).toHaveBeenCalledOnce();
});
