import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { ContextfoldError } from '../errors.ts';

/**
 * The one place where bytes become text: UTF-8, unless a byte-order mark says UTF-16, as PowerShell's does. A bad byte
 * is never replaced. `mayBeCutOff` forgives half a character at the very end, where a log that is being written stops.
 */
export function decodeBody(bytes: Uint8Array, mayBeCutOff = false): string {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes, { stream: mayBeCutOff });
  } catch (cause) {
    const message = `not valid ${encoding.toUpperCase()}; save it as UTF-8 text, and unpack it first if it is compressed`;
    throw new ContextfoldError('invalid_json', message, { cause });
  }
}
