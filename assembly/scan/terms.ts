// The distinct words and names of a scan, as two lists that share one hash table of addresses.
//
//   word: hash, count        name: hash, start, end
import { firstBytes, widthOf } from '../bits';
import { reserve } from '../layout';
import { spanHash, tripleAt } from './spans';

export let wordsEnd: usize = 0;
export let namesEnd: usize = 0;
let words: usize = 0;
let names: usize = 0;
let table: usize = 0;
let mask: u32 = 0;
let vacancies: u32 = 0;

@inline
function slotOf(hash: u32, isName: bool): usize {
  let index = hash & mask;
  for (let record = <usize>load<u32>(table + (index << 2)); record; record = load<u32>(table + (index << 2))) {
    if (load<u32>(record) == hash && record >= names == isName) break;
    index = (index + 1) & mask;
  }
  return table + (index << 2);
}

function resize(slots: u32): void {
  reserve(table + (slots << 2));
  memory.fill(table, 0, slots << 2);
  mask = slots - 1;
  vacancies = slots >> 1;
  for (let word = words; word < wordsEnd; word += 8, vacancies--) store<u32>(slotOf(load<u32>(word), false), word);
  for (let name = names; name < namesEnd; name += 12, vacancies--) store<u32>(slotOf(load<u32>(name), true), name);
}

/** Lays the lists out from `start`, and returns where the names begin. A word takes 3 bytes of text or more, a name 5. */
export function beginTerms(start: usize, length: usize): usize {
  wordsEnd = words = start;
  namesEnd = names = words + 8 * (length / 3 + 1);
  table = names + 12 * (length / 5 + 1);
  resize(min<u32>(1 << 14, 1 << (32 - clz(<u32>(length >> 2) | 16))));
  return names;
}

@inline
function addWord(start: usize, end: usize): void {
  const hash = spanHash(start, end, true);
  const slot = slotOf(hash, false);
  const known = <usize>load<u32>(slot);
  if (known) store<u32>(known, load<u32>(known, 4) + 1, 4);
  else {
    store<u32>(slot, wordsEnd);
    store<u64>(wordsEnd, (<u64>1 << 32) | hash);
    wordsEnd += 8;
    if (!--vacancies) resize(2 * (mask + 1));
  }
}

/** U+3040 to U+D7AF, and U+F900 to U+FAFF. */
@inline
function isIdeographic(at: usize): bool {
  const triple = tripleAt(at);
  return (triple >= 0xe38180 && triple < 0xed9eb0) || (triple >= 0xefa480 && triple < 0xefac80);
}

function addMixedRun(start: usize, end: usize): void {
  let first = start;
  let letters = 0;
  for (let at = start; at < end; ) {
    const byte = <u32>load<u8>(at);
    const next = at + widthOf(byte);
    if (byte < 0x80 || (byte >= 0xc3 && byte < 0xe2)) letters++;
    else {
      if (letters >= 3) addWord(first, at);
      if (isIdeographic(at) && isIdeographic(next)) addWord(at, at + 6);
      first = next;
      letters = 0;
    }
    at = next;
  }
  if (letters >= 3) addWord(first, end);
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
  const hash = spanHash(start, end, false);
  const slot = slotOf(hash, true);
  if (load<u32>(slot)) return;
  store<u32>(slot, namesEnd);
  store<u32>(namesEnd, hash);
  store<u32>(namesEnd, start, 4);
  store<u32>(namesEnd, end, 8);
  namesEnd += 12;
  if (!--vacancies) resize(2 * (mask + 1));
}
