import { jsonAt } from '../../formats/shape.ts';

/** Turns messages into the JSON text that is stored, and back. */
export interface JsonCodec {
  parse(text: string): unknown;
  stringify(value: unknown): string;
  /** A value that later changes to `value` do not reach. By default, what `parse` makes of `stringify`. */
  copy?(value: unknown): unknown;
}

function base64(bytes: Uint8Array): string {
  let binary = '';
  for (let start = 0; start < bytes.length; start += 8192) {
    binary += String.fromCharCode(...bytes.subarray(start, start + 8192));
  }
  return btoa(binary);
}

/** The AI SDK takes media as bytes or as base64. Plain JSON would turn bytes into an object that it cannot read. */
function bytesAsBase64(this: Record<string, unknown>, key: string, value: unknown): unknown {
  // `value` has been through `toJSON`, which a Buffer has.
  const original = this[key];
  if (original instanceof Uint8Array) return base64(original);
  return original instanceof ArrayBuffer ? base64(new Uint8Array(original)) : value;
}

export const plainJson: JsonCodec = {
  parse: (text) => JSON.parse(text),
  stringify: (value) => jsonAt(value, 'messages', bytesAsBase64),
};
