// The length of a recording, from the containers that state it.
import { bigEndian, bytesOf, littleEndian, type MediaFile } from './file.ts';

const MAX_BOXES = 32;

/** An MP4 is a chain of boxes. The movie box may come before or after the data, and opens with the length. */
function mp4Seconds({ read, size }: MediaFile): number | undefined {
  for (let offset = 0, boxes = 0; offset < size && boxes < MAX_BOXES; boxes++) {
    const box = read(offset, 48);
    if (box.startsWith('mvhd', 12)) {
      const [scaleAt, end] = box[16] === '\x01' ? [36, 48] : [28, 36];
      return bigEndian(box.slice(scaleAt + 4, end)) / bigEndian(box.slice(scaleAt, scaleAt + 4));
    }
    offset += bigEndian(box.slice(0, 4));
  }
  return undefined;
}

/** WebM's Duration element is a float of four or eight bytes, in milliseconds. */
function webmSeconds({ read }: MediaFile): number | undefined {
  const found = /\x44\x89(?:\x84(.{4})|\x88(.{8}))/s.exec(read(0, 1024));
  if (!found) return undefined;
  const view = new DataView(bytesOf(found[1] ?? found[2]).buffer);
  return (found[1] ? view.getFloat32(0) : view.getFloat64(0)) / 1000;
}

/** The seconds of a WAV, MP4, M4A, MOV or WebM file. A stream that was saved as it was recorded may state 0. */
export function durationOf(file: MediaFile): number | undefined {
  const header = file.read(0, 32);
  if (header.startsWith('WAVEfmt', 8)) return file.size / littleEndian(header.slice(28));
  if (header.startsWith('ftyp', 4)) return mp4Seconds(file);
  return header.startsWith('\x1aE\xdf\xa3') ? webmSeconds(file) : undefined;
}
