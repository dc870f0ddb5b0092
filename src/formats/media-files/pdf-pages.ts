// Counts a PDF's pages in one pass over its objects. The pass jumps over the streams of images, fonts and text, which
// are nearly all of a large file. Pages that an edit replaced are counted again, so the count can only be too high.
import { Unzlib } from 'fflate';
import { bytesOf, type MediaFile } from './file.ts';

const PAGE = /\/Type\s{0,8}\/Page\b/g;
/** A page object, the start of a stream's data, or the end of it. */
const LANDMARK = /\/Type\s{0,8}\/Page\b|>>\s{0,8}stream\r?\n?|endstream/g;
const CHUNK = 32_768;
/** Chunks overlap by this much, which is also how far back a stream's dictionary is looked for. */
const OVERLAP = 512;
/** Deflate can expand data a thousand times, so it is fed in small pieces and stopped at a multiple of the file. */
const PIECE = 1024;
const MAX_EXPANSION = 20;
/** Each is slow to open, and this many hold some hundred thousand objects. */
const MAX_OBJECT_STREAMS = 4096;

/** Counts the page objects that a compressed object stream holds. Throws if it cannot be read. */
function objectStreamReader({ read, size }: MediaFile): (start: number, end: number) => number {
  let allowance = size * MAX_EXPANSION + 1_000_000;
  let opened = 0;
  return (start, end) => {
    if (++opened > MAX_OBJECT_STREAMS) throw new RangeError('too many object streams');
    let pages = 0;
    let rest = '';
    const inflater = new Unzlib((bytes, isLast) => {
      allowance -= bytes.length;
      if (allowance < 0) throw new RangeError('the object streams expand too far');
      const text = rest + new TextDecoder().decode(bytes);
      // What follows the last dictionary's end may be half a name.
      const whole = isLast ? text.length : Math.max(text.lastIndexOf('>'), text.length - OVERLAP, 0);
      pages += text.slice(0, whole).match(PAGE)?.length ?? 0;
      rest = text.slice(whole);
    });
    for (let at = start; at < end; at += PIECE)
      inflater.push(bytesOf(read(at, Math.min(PIECE, end - at))), at + PIECE >= end);
    return pages;
  };
}

/** The number of pages, or 0 if the file shows no sign of any. */
export function pdfPages(file: MediaFile): number {
  const pagesIn = objectStreamReader(file);
  let pages = 0;
  /** Streams without a type, of which every page that shows anything has one. */
  let contentStreams = 0;
  let isPartlyHidden = false;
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
        try {
          if (!isPartlyHidden) pages += pagesIn(objectStream, base + found.index);
        } catch {
          // It is encrypted, or compressed in another way.
          isPartlyHidden = true;
        }
        objectStream = undefined;
      }
      previousEnd = found.index;
    }
    position = Math.max(position, base + CHUNK);
  }
  return isPartlyHidden || !pages ? Math.max(pages, contentStreams) : pages;
}
