// Strips terminal noise, then folds runs of equal lines, as src/kernels/js/dedup-lines.ts does. Linear.
//
//   scratch: | output, never longer than the text | stack of drafts |
//   RESULTS: escapes, overwritten, folded, runs seen, address of the output
import { equalTo, find, mask64, sameBytes } from './bits';
import { INPUT, reserve, RESULTS, scratchAfter, SLACK } from './layout';
import { escapes, findNoise, overwritten, resetCounts, stripTerminal } from './strip-terminal';

// "[previous line repeated " and " more times]"
const OPENING = memory.data<u64>([0x756f69766572705b, 0x7220656e696c2073, 0x2064657461657065]);
const OPENING_SIZE: usize = 24;
const CLOSING = memory.data<u64>([0x69742065726f6d20, 0x5d73656d]);
const CLOSING_SIZE: usize = 12;

let folded: u32 = 0;
let runs: u32 = 0;

function isMarker(at: usize, end: usize): bool {
  return end - at >= OPENING_SIZE && sameBytes(at, OPENING, OPENING_SIZE);
}

function isBlank(start: usize, end: usize): bool {
  for (let at = start; at < end; at++) {
    const byte = load<u8>(at);
    if (byte != 0x20 && byte != 0x09 && byte != 0x0d && byte != 0x0a) return false;
  }
  return true;
}

/** "Shorter" is judged in UTF-16 units, as JavaScript sees it. */
function hasMoreUnits(start: usize, end: usize, limit: usize): bool {
  let units: usize = 0;
  for (let at = start; at < end && units <= limit; at++) {
    const byte = load<u8>(at);
    units += <usize>((byte & 0xc0) != 0x80) + <usize>(byte >= 0xf0);
  }
  return units > limit;
}

/** The start of the first line that equals the next, or `end`. */
function findRepeat(from: usize, end: usize): usize {
  let previous = from;
  let start = from;
  for (let at = from; at < end; at += 64) {
    let feeds = mask64(
      equalTo(v128.load(at), 0x0a),
      equalTo(v128.load(at, 16), 0x0a),
      equalTo(v128.load(at, 32), 0x0a),
      equalTo(v128.load(at, 48), 0x0a),
    );
    for (; feeds; feeds &= feeds - 1) {
      const next = at + <usize>ctz(feeds) + 1;
      if (next > end) return end;
      const size = next - start;
      if (size == start - previous && size > 1 && sameBytes(previous, start, size)) return previous;
      previous = start;
      start = next;
    }
  }
  return end;
}

/** Returns the end of the output, or 0 if nothing folds. `output` may be the text itself. */
function foldRepeats(text: usize, end: usize, output: usize): usize {
  let out = output;
  let copied = text;
  let after = text;
  for (let start = findRepeat(text, end); start < end; start = findRepeat(after, end)) {
    const next = find(start, end, 0x0a) + 1;
    const size = next - start;
    const ending: usize = load<u8>(next - 2) == 0x0d ? 2 : 1;
    let repeats: u32 = 0;
    for (after = next; after + size <= end && sameBytes(start, after, size); after += size) repeats++;
    let replacedEnd = after - ending;
    if (end - after == size - ending && sameBytes(start, after, size - ending)) {
      repeats++;
      replacedEnd = after = end;
    }
    if (repeats < 2 || isBlank(start, next)) continue;
    runs++;
    let digits: usize = 0;
    for (let rest = repeats; rest; rest /= 10) digits++;
    const markerSize = OPENING_SIZE + digits + CLOSING_SIZE;
    if (isMarker(start, end) || isMarker(after, end) || !hasMoreUnits(next, replacedEnd, markerSize)) continue;

    reserve(output + end - text);
    memory.copy(out, copied, next - copied);
    out += next - copied;
    memory.copy(out, OPENING, OPENING_SIZE);
    for (let rest = repeats; rest; rest /= 10) store<u8>(out + OPENING_SIZE + --digits, 0x30 + (rest % 10));
    out += markerSize;
    memory.copy(out - CLOSING_SIZE, CLOSING, CLOSING_SIZE);
    copied = replacedEnd;
    folded += repeats;
  }
  if (!folded) return 0;
  memory.copy(out, copied, end - copied);
  return out + end - copied;
}

/** Returns the length of the output, which equals `length` only if nothing changed. */
export function dedupLines(length: usize, strip: bool, fold: bool): usize {
  const output = scratchAfter(INPUT + length);
  let text = INPUT;
  let end = INPUT + length;
  store<u8>(end, 0xff);
  resetCounts();
  folded = runs = 0;
  if (strip && findNoise(text, end) < end) {
    // Each draft on the stack is wider than the next, so there are at most 2 √length of them.
    const stack = (output + length + SLACK) & ~7;
    reserve(stack + 16 * (<usize>sqrt(<f64>length) + 2));
    end = stripTerminal(text, end, output, stack);
    text = output;
  }
  const foldedEnd = fold ? foldRepeats(text, end, output) : 0;
  store<u32>(RESULTS, escapes);
  store<u32>(RESULTS, overwritten, 4);
  store<u32>(RESULTS, folded, 8);
  store<u32>(RESULTS, runs, 12);
  store<u32>(RESULTS, output, 16);
  return foldedEnd ? foldedEnd - output : end - text;
}
