// Counts a PDF's pages in one pass over its objects. The pass jumps over the streams of images, fonts and text, which
// are nearly all of a large file. Pages that an edit replaced are counted again, so the count can only be too high.
import type { Media } from '../format.ts';
import type { MediaFile } from './file.ts';

/** A page object, the start of a stream's data, or the end of it. */
const LANDMARK = /\/Type\s{0,8}\/Page\b|>>\s{0,8}stream\r?\n?|endstream/g;
const CHUNK = 32_768;
/** Chunks overlap by this much, which is also how far back a stream's dictionary is looked for. */
const OVERLAP = 512;
/** Object streams are kept and are slow to open. This much holds some hundred thousand objects. */
const MOST_PACKED = { streams: 4096, bytes: 2 ** 21 };

/** `pages` is 0 if the file shows no sign of any. */
export function pdfPages(file: MediaFile): Pick<Media, 'pages' | 'packed'> {
  const streams: string[] = [];
  let packedBytes = 0;
  let pages = 0;
  /** Streams without a type, of which every page that shows anything has one. */
  let contentStreams = 0;
  let isKept = true;
  let objectStream: number | undefined;

  for (let position = 0; position < file.size; ) {
    const base = Math.max(0, position - OVERLAP);
    const text = file.read(base, CHUNK + OVERLAP);
    let previousEnd = 0;
    for (;;) {
      LANDMARK.lastIndex = position - base;
      const found = LANDMARK.exec(text);
      if (!found || found.index >= CHUNK) break;
      position = base + found.index + found[0].length;
      if (found[0][0] === '/') pages++;
      else if (found[0][0] === '>') {
        const before = text.slice(Math.max(previousEnd, found.index - OVERLAP), found.index);
        const dictionary = before.slice(before.lastIndexOf('obj') + 1);
        if (!/\/(Type|Subtype|Length1)\b/.test(dictionary)) contentStreams++;
        if (/\/ObjStm\b/.test(dictionary) && dictionary.includes('/Filter')) objectStream = position;
        // A length that refers to another object gives no jump, and the stream is scanned like the rest.
        if (objectStream !== undefined || !/\/ObjStm\b/.test(dictionary))
          position += Number(/\/Length\s+(\d+)\s*(?:\/|$)/.exec(dictionary)?.[1] ?? 0);
      } else if (objectStream !== undefined) {
        const length = Math.max(0, base + found.index - objectStream);
        packedBytes += length;
        isKept &&= packedBytes <= MOST_PACKED.bytes && streams.length < MOST_PACKED.streams;
        if (isKept) streams.push(file.read(objectStream, length));
        objectStream = undefined;
      }
      previousEnd = found.index;
    }
    position = Math.max(position, base + CHUNK);
  }
  return {
    pages: packedBytes || !pages ? Math.max(pages, contentStreams) : pages,
    packed: packedBytes && isKept ? { streams, otherPages: pages } : undefined,
  };
}
