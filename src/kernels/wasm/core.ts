// The kernels of the smaller module.
import { type Scan, splitScan } from '../kernels.ts';
import { type Source, stringOf } from '../text-handle.ts';
import { instance } from './instance.ts';

export function hash(text: Source | Uint8Array): bigint {
  const wasm = instance();
  const { address, byteLength } = wasm.place(text);
  return BigInt.asUintN(64, wasm.exports.hash(address, byteLength));
}

export function scan(text: Source): Scan {
  const wasm = instance();
  const { address, byteLength } = wasm.place(text);
  const output = wasm.exports.scan(address, byteLength, byteLength === stringOf(text).length) / 4;
  const { words } = wasm;
  const at = wasm.resultsAt / 4;
  return splitScan(words.slice(output, output + words[at + 2]), words[at], words[at + 1]);
}
