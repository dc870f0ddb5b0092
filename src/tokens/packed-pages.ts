// Counts the page objects that a PDF keeps in compressed streams. Only the exact counter does, since the inflater would
// add much to a lite bundle.
import { Unzlib } from 'fflate';

const PAGE = /\/Type\s{0,8}\/Page\b/g;
/** No name of a page is longer. */
const LONGEST_NAME = 512;
/** Deflate can expand data a thousand times, so it is fed in small pieces. */
const PIECE = 1024;

/** Gives nothing if the streams are encrypted, are compressed in another way, or expand to more than `mostBytes`. */
export function packedPages(streams: readonly string[], mostBytes: number): number | undefined {
  let allowance = mostBytes;
  let pages = 0;
  let rest = '';
  function take(bytes: Uint8Array, isLast: boolean): void {
    allowance -= bytes.length;
    if (allowance < 0) throw new RangeError('the object streams expand too far');
    const text = rest + new TextDecoder().decode(bytes);
    // What follows the last dictionary's end may be half a name.
    const whole = isLast ? text.length : Math.max(text.lastIndexOf('>'), text.length - LONGEST_NAME, 0);
    pages += text.slice(0, whole).match(PAGE)?.length ?? 0;
    rest = text.slice(whole);
  }
  try {
    for (const stream of streams) {
      const inflater = new Unzlib(take);
      for (let at = 0; at < stream.length; at += PIECE) {
        const piece = Uint8Array.from(stream.slice(at, at + PIECE), (character) => character.charCodeAt(0));
        inflater.push(piece, at + PIECE >= stream.length);
      }
    }
    return pages;
  } catch {
    return undefined;
  }
}
