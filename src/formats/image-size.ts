// An image's size, from its header. Only the few characters of base64 that hold the header are decoded.

type Size = [width: number, height: number];
/** Gives bytes as a string, one character each. */
type Reader = (offset: number, length: number) => string;

const MAX_SEGMENTS = 64;

function readerOf(data: string | Uint8Array): Reader {
  if (typeof data !== 'string')
    return (offset, length) => String.fromCharCode(...data.subarray(offset, offset + length));
  return (offset, length) => {
    const first = Math.floor(offset / 3);
    return atob(data.slice(first * 4, Math.ceil((offset + length) / 3) * 4)).slice(offset % 3, (offset % 3) + length);
  };
}

const bigEndian = (bytes: string): number => [...bytes].reduce((value, byte) => value * 256 + byte.charCodeAt(0), 0);
const littleEndian = (bytes: string): number => bigEndian([...bytes].reverse().join(''));

/** A JPEG is a chain of segments, and the frame header among the first few holds the size. */
function jpegSize(read: Reader): Size | undefined {
  for (let offset = 2, segments = 0; segments < MAX_SEGMENTS; segments++) {
    const marker = bigEndian(read(offset, 2));
    if (marker >= 0xffc0 && marker <= 0xffc2) return [bigEndian(read(offset + 7, 2)), bigEndian(read(offset + 5, 2))];
    if (marker <= 0xff00) break;
    offset += 2 + bigEndian(read(offset + 2, 2));
  }
  return undefined;
}

function webpSize(read: Reader): Size {
  const kind = read(12, 4);
  if (kind === 'VP8X') return [littleEndian(read(24, 3)) + 1, littleEndian(read(27, 3)) + 1];
  if (kind !== 'VP8L') return [littleEndian(read(26, 2)) & 0x3fff, littleEndian(read(28, 2)) & 0x3fff];
  const bits = littleEndian(read(21, 4));
  return [(bits & 0x3fff) + 1, ((bits >>> 14) & 0x3fff) + 1];
}

/** The size of a PNG, JPEG, GIF or WebP image, given as bytes or as base64. */
export function imageSize(data: string | Uint8Array): Size | undefined {
  const read = readerOf(data);
  try {
    const magic = read(0, 12);
    if (magic.startsWith('\x89PNG')) return [bigEndian(read(16, 4)), bigEndian(read(20, 4))];
    if (magic.startsWith('GIF8')) return [littleEndian(read(6, 2)), littleEndian(read(8, 2))];
    if (magic.endsWith('WEBP')) return webpSize(read);
    return magic.startsWith('\xff\xd8') ? jpegSize(read) : undefined;
  } catch {
    // Not base64 after all, which the provider will say.
    return undefined;
  }
}
