// Splits a file's text into the passages of which the ledger quotes some.
import { PASSAGE } from './tuning.ts';

/** Passages of whole lines. Joined by line breaks, they give the text again. */
export function passagesOf(text: string): string[] {
  const { least, most } = PASSAGE;
  const passages: string[] = [];
  let start = 0;
  let followsBlank = false;
  for (let at = 0; at <= text.length; ) {
    const feed = text.indexOf('\n', at);
    const end = feed < 0 ? text.length : feed;
    if (end > at && (end - start > most || followsBlank) && at - start >= least) {
      passages.push(text.slice(start, at - 1));
      start = at;
    }
    followsBlank = end === at;
    at = end + 1;
  }
  return [...passages, text.slice(start)];
}
