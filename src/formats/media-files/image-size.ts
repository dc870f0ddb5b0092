// An image's size, from its header.
import { bigEndian, littleEndian, type MediaFile } from './file.ts';

type Size = [width: number, height: number];

const MAX_SEGMENTS = 64;

/** A JPEG is a chain of segments, and the frame header among the first few holds the size. */
function jpegSize({ read }: MediaFile): Size | undefined {
  for (let offset = 2, segments = 0; segments < MAX_SEGMENTS; segments++) {
    const marker = bigEndian(read(offset, 2));
    if (marker >= 0xffc0 && marker <= 0xffc2) return [bigEndian(read(offset + 7, 2)), bigEndian(read(offset + 5, 2))];
    if (marker <= 0xff00) break;
    offset += 2 + bigEndian(read(offset + 2, 2));
  }
  return undefined;
}

function webpSize({ read }: MediaFile): Size {
  const kind = read(12, 4);
  if (kind === 'VP8X') return [littleEndian(read(24, 3)) + 1, littleEndian(read(27, 3)) + 1];
  if (kind !== 'VP8L') return [littleEndian(read(26, 2)) & 0x3fff, littleEndian(read(28, 2)) & 0x3fff];
  const bits = littleEndian(read(21, 4));
  return [(bits & 0x3fff) + 1, ((bits >>> 14) & 0x3fff) + 1];
}

/** The size of a PNG, JPEG, GIF or WebP image. */
export function imageSize(file: MediaFile): Size | undefined {
  const { read } = file;
  const magic = read(0, 12);
  if (magic.startsWith('\x89PNG')) return [bigEndian(read(16, 4)), bigEndian(read(20, 4))];
  if (magic.startsWith('GIF8')) return [littleEndian(read(6, 2)), littleEndian(read(8, 2))];
  if (magic.endsWith('WEBP')) return webpSize(file);
  return magic.startsWith('\xff\xd8') ? jpegSize(file) : undefined;
}
