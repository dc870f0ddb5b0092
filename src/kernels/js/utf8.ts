import { type Source, TextHandle } from '../text-handle.ts';

/** A text as UTF-8, followed by at least 16 bytes that may be read but mean nothing. */
export interface Utf8 {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  length: number;
}

const SLACK = 16;
const SHARED_BYTES = 1 << 20;
const encoder = new TextEncoder();
let shared: Utf8 | undefined;

function allocate(size: number): Utf8 {
  const bytes = new Uint8Array(size + SLACK);
  return { bytes, view: new DataView(bytes.buffer), length: 0 };
}

/** Valid until the next call. A large text gets a buffer of its own, which is freed with it. */
export function toUtf8(source: Source | Uint8Array): Utf8 {
  const text = source instanceof TextHandle ? source.value : source;
  shared ??= allocate(SHARED_BYTES);
  let target = text.length > SHARED_BYTES ? allocate(text.length) : shared;
  if (typeof text !== 'string') {
    target.bytes.set(text);
    target.length = text.length;
    return target;
  }
  let { read, written } = encoder.encodeInto(text, target.bytes);
  if (read < text.length || written > target.bytes.length - SLACK) {
    target = allocate(written + 3 * (text.length - read));
    written = encoder.encodeInto(text, target.bytes).written;
  }
  target.length = written;
  return target;
}
