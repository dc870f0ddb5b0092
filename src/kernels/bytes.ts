// What the public kernels need besides `Kernels` when a caller gives them UTF-8 in place of a string.
import { ContextfoldError } from '../errors.ts';
import type { Deduped, DedupOptions, Kernels } from './kernels.ts';
import { type FullInstance, fullInstance } from './wasm/full.ts';
import { dedupOutput, dedupResult } from './wasm/kernels.ts';

const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const encoder = new TextEncoder();

const notUtf8 = (path: string): ContextfoldError =>
  new ContextfoldError('invalid_request', 'the bytes are not valid UTF-8', { path });

export function decodeUtf8(bytes: Uint8Array, path = 'text'): string {
  try {
    return decoder.decode(bytes);
  } catch {
    throw notUtf8(path);
  }
}

function writeChecked(wasm: FullInstance, bytes: Uint8Array): void {
  if (!wasm.exports.isUtf8(wasm.write(bytes))) throw notUtf8('text');
}

export function checkUtf8(kernels: Kernels, bytes: Uint8Array): void {
  if (kernels.name === 'js') decodeUtf8(bytes);
  else writeChecked(fullInstance(), bytes);
}

/** The twin works on strings, where it has the runtime's own vectorised search. */
function dedupInJs(kernels: Kernels, bytes: Uint8Array, options?: DedupOptions): Deduped<Uint8Array> {
  const text = decodeUtf8(bytes);
  const deduped = kernels.dedupLines(text, options);
  return { ...deduped, text: deduped.text === text ? bytes : encoder.encode(deduped.text) };
}

export function dedupBytes(kernels: Kernels, bytes: Uint8Array, options: DedupOptions = {}): Deduped<Uint8Array> {
  if (kernels.name === 'js') return dedupInJs(kernels, bytes, options);
  const { strip = true, fold = true } = options;
  const wasm = fullInstance();
  writeChecked(wasm, bytes);
  const length = wasm.exports.dedupLines(bytes.length, strip, fold);
  return dedupResult(wasm, length === bytes.length ? bytes : dedupOutput(wasm, length).slice());
}
