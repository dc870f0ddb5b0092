import { ContextfoldError } from '../errors.ts';

/** A body's text: UTF-8, or UTF-16 with a byte-order mark as PowerShell saves it. A bad byte is never replaced. */
export function decodeBody(bytes: Uint8Array): string {
  const mark = (bytes[0] << 8) | bytes[1];
  if (mark === 0x1f8b) throw new ContextfoldError('invalid_json', 'the body is gzipped; send it uncompressed');
  const encoding = { 65534: 'utf-16le', 65279: 'utf-16be' }[mark] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new ContextfoldError('invalid_json', `the body is not valid ${encoding.toUpperCase()}`, { cause });
  }
}
