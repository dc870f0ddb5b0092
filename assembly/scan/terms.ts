// The distinct words and names of a scan, as two lists that share one hash table of addresses.
//
//   word: hash, count        name: hash, start, end
//
// Whether a word is new cannot be predicted, and a wrong guess costs more than all else that is done with it. So words
// are hashed into a queue, which is then filed without that branch.
import { firstBytes, widthOf } from '../bits';
import { reserve } from '../layout';
import { spanHash, tripleAt } from './spans';

const QUEUE_BYTES: usize = 1024;
const QUEUE = memory.data(<i32>QUEUE_BYTES, 16);

let queued: usize = 0;
export let wordsEnd: usize = 0;
export let namesEnd: usize = 0;
let words: usize = 0;
let names: usize = 0;
let table: usize = 0;
let mask: u32 = 0;

/** An empty slot holds 0. That address can be read like any other, so no branch is needed to guard it. */
@inline
function isOther(record: usize, hash: u32, isName: bool): u32 {
  return <u32>(record != 0) & (<u32>(load<u32>(record) != hash) | <u32>(record >= names != isName));
}

@inline
function slotOf(hash: u32, isName: bool): usize {
  let index = hash & mask;
  while (isOther(load<u32>(table + (index << 2)), hash, isName)) index = (index + 1) & mask;
  return table + (index << 2);
}

function refile(start: usize, end: usize, size: usize): void {
  for (let record = start; record < end; record += size) store<u32>(slotOf(load<u32>(record), record >= names), record);
}

function resize(slots: u32): void {
  reserve(table + (slots << 2));
  memory.fill(table, 0, slots << 2);
  mask = slots - 1;
  refile(words, wordsEnd, 8);
  refile(names, namesEnd, 12);
}

/** Keeps the table no more than half full after `more` records are added. */
function makeRoom(more: usize): void {
  const records = <u32>(((wordsEnd - words) >> 3) + (namesEnd - names) / 12 + more);
  if (records > mask >> 1) resize(2 << (32 - clz(records)));
}

/** Lays the lists out from `start`, and returns where the names begin. A word takes 3 bytes of text or more, a name 5. */
export function beginTerms(start: usize, length: usize): usize {
  // The last scan may have ended in a trap, for lack of memory.
  queued = 0;
  wordsEnd = words = start;
  namesEnd = names = words + 8 * (length / 3 + 1);
  table = names + 12 * (length / 5 + 1);
  resize(min<u32>(1 << 14, 1 << (32 - clz(<u32>(length >> 2) | 16))));
  return names;
}

/** Files the words in the queue. Call it after the last one. */
export function fileWords(): void {
  makeRoom(queued >> 2);
  let end = wordsEnd;
  for (let at: usize = 0; at < queued; at += 4) {
    const hash = load<u32>(at, QUEUE);
    const slot = slotOf(hash, false);
    const known = <usize>load<u32>(slot);
    store<u64>(end, hash);
    const record = select<usize>(known, end, known);
    store<u32>(slot, record);
    store<u32>(record, load<u32>(record, 4) + 1, 4);
    end += <usize>(known == 0) << 3;
  }
  wordsEnd = end;
  queued = 0;
}

@inline
function addWord(start: usize, end: usize): void {
  store<u32>(queued, spanHash(start, end, true), QUEUE);
  queued += 4;
  if (queued == QUEUE_BYTES) fileWords();
}

/** U+3040 to U+D7AF, and U+F900 to U+FAFF. */
@inline
function isIdeographic(at: usize): bool {
  const triple = tripleAt(at);
  return (triple >= 0xe38180 && triple < 0xed9eb0) || (triple >= 0xefa480 && triple < 0xefac80);
}

/** Not inlined, which keeps the module small. */
function addMixedWord(start: usize, end: usize): void {
  addWord(start, end);
}

function addMixedRun(start: usize, end: usize): void {
  let first = start;
  let letters = 0;
  for (let at = start; at < end; ) {
    const byte = <u32>load<u8>(at);
    const next = at + widthOf(byte);
    if (byte < 0x80 || (byte >= 0xc3 && byte < 0xe2)) letters++;
    else {
      if (letters >= 3) addMixedWord(first, at);
      if (isIdeographic(at) && isIdeographic(next)) addMixedWord(at, at + 6);
      first = next;
      letters = 0;
    }
    at = next;
  }
  if (letters >= 3) addMixedWord(first, end);
}

/** Takes a run of three or more bytes that are ASCII letters, digits, or beyond ASCII. */
@inline
export function addRun(start: usize, end: usize): void {
  if (end - start > 16 || i8x16.bitmask(v128.and(v128.load(start), v128.load(firstBytes(end - start))))) {
    addMixedRun(start, end);
  } else addWord(start, end);
}

export function addName(start: usize, end: usize): void {
  if (end - start < 4 || end - start > 120) return;
  makeRoom(1);
  const hash = spanHash(start, end, false);
  const slot = slotOf(hash, true);
  if (load<u32>(slot)) return;
  store<u32>(slot, namesEnd);
  store<u32>(namesEnd, hash);
  store<u32>(namesEnd, start, 4);
  store<u32>(namesEnd, end, 8);
  namesEnd += 12;
}
