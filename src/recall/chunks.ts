import { boundary } from '../text/clip.ts';
import { eachSentence } from '../text/sentences.ts';

/** The end of a paragraph, of a line, and of an escaped line in JSON. */
const LINE_ENDINGS = ['\n\n', '\n', '\\n'];

/** The best place in a text for a chunk to end: after a paragraph, a line, a sentence or a word. 0 if it has none. */
function lastBreak(text: string): number {
  const ending = LINE_ENDINGS.find((each) => text.includes(each));
  if (ending) return text.lastIndexOf(ending) + ending.length;
  // The last sentence may go on beyond this text, so the chunk ends where that one begins.
  const [last, ...earlier] = [...eachSentence(text)].reverse();
  return earlier.length ? last.end - last.text.length : text.lastIndexOf(' ') + 1;
}

/** The offsets at which a text divides into chunks of up to `size` characters. The last is the text's length. */
export function chunkEnds(text: string, size: number): number[] {
  const ends: number[] = [];
  let start = 0;
  while (text.length - start > size) {
    const half = start + Math.floor(size / 2);
    const found = lastBreak(text.slice(half, start + size));
    start = found ? half + found : boundary(text, start + size);
    ends.push(start);
  }
  return start < text.length ? [...ends, text.length] : ends;
}
