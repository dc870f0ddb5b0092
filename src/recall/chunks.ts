import { boundary } from '../text/clip.ts';

/** Where a chunk may end, best first: after a paragraph, a line, an escaped line in JSON, a sentence or a word. */
const ENDINGS = ['\n\n', '\n', '\\n', '. ', '。', ' '];

/** The offsets at which a text divides into chunks of up to `size` characters. The last is the text's length. */
export function chunkEnds(text: string, size: number): number[] {
  const ends: number[] = [];
  let start = 0;
  while (text.length - start > size) {
    const half = start + Math.floor(size / 2);
    const tail = text.slice(half, start + size);
    const ending = ENDINGS.find((each) => tail.includes(each));
    start = ending ? half + tail.lastIndexOf(ending) + ending.length : boundary(text, start + size);
    ends.push(start);
  }
  return start < text.length ? [...ends, text.length] : ends;
}
