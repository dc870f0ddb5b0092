// The kernel of the smaller module.
import type { Source } from '../text-handle.ts';
import { instance } from './instance.ts';

export function hash(text: Source | Uint8Array): bigint {
  const wasm = instance();
  const { address, byteLength } = wasm.place(text);
  return BigInt.asUintN(64, wasm.exports.hash(address, byteLength));
}
