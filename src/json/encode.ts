// JSON text as UTF-8, a chunk at a time, so that a large body is never in memory a second time.
import { joinBytes, PAGE_BYTES } from './pages.ts';
import type { Piece } from './stringify.ts';

type Bytes = Uint8Array<ArrayBuffer>;

const encoder = /* @__PURE__ */ new TextEncoder();

/** Joins neighbouring short strings, because each call of the encoder costs as much as some hundred characters. */
function* joined(pieces: readonly Piece[]): Generator<Piece, undefined> {
  let text = '';
  for (const piece of pieces) {
    if (typeof piece === 'string' && text.length + piece.length < PAGE_BYTES) {
      text += piece;
      continue;
    }
    if (text) yield text;
    text = '';
    yield piece;
  }
  if (text) yield text;
}

/** Each chunk is a copy, which whoever receives it may keep or transfer. */
export function* encodeChunks(pieces: readonly Piece[]): Generator<Bytes, undefined> {
  let chunk = new Uint8Array(PAGE_BYTES);
  let filled = 0;
  function take(): Bytes {
    const full = chunk.subarray(0, filled);
    chunk = new Uint8Array(PAGE_BYTES);
    filled = 0;
    return full;
  }
  for (const piece of joined(pieces)) {
    if (piece === ',' && filled < PAGE_BYTES) chunk[filled++] = 0x2c;
    else if (typeof piece === 'string') {
      for (let rest = piece; rest; ) {
        const { read, written } = encoder.encodeInto(rest.slice(0, PAGE_BYTES + 1), chunk.subarray(filled));
        filled += written;
        rest = rest.slice(read);
        if (rest) yield take();
      }
    } else {
      for (const bytes of piece.chunks()) {
        if (filled + bytes.length > PAGE_BYTES) yield take();
        chunk.set(bytes, filled);
        filled += bytes.length;
      }
    }
  }
  if (filled) yield chunk.subarray(0, filled);
}

export function encodedLength(pieces: readonly Piece[]): number {
  let length = 0;
  for (const piece of joined(pieces)) {
    length += typeof piece === 'string' && piece !== ',' ? encoder.encode(piece).length : piece.length;
  }
  return length;
}

export const encodeWhole = (pieces: readonly Piece[]): Bytes => joinBytes(encodeChunks(pieces), encodedLength(pieces));
