// Linear memory. There is no allocator: tables have fixed places, and a call may use everything after its input.
//
//   0           constants, RESULTS and small work arrays
//   VOCABULARY  the vocabulary file (src/tokens/layout.ts); once its merges are indexed, the piece caches replace them
//   BYTE_PAIRS, FILTER, PAIRS   the merges, indexed
//   SHORT_TOKENS, LONG_TOKENS   the commoner tokens, by their bytes
//   RESIDENT    texts that are named by handle, one after another
//   INPUT       any other text, or a kernel's other input, until the next call
//   scratch     output and work space, grown on demand
//
// A text is UTF-8. A kernel may write to the 4 bytes after it, and may read SLACK bytes there that mean nothing.
// Pages that are never touched take no memory, so the counter's tables cost nothing where it is not used.
export const VOCABULARY: usize = 65536;
export const MERGES: u32 = 199742;
export const CLASS_INDEX: usize = VOCABULARY;
export const CLASS_BLOCKS: usize = CLASS_INDEX + 8704;
export const CHAR_JOINS: usize = CLASS_BLOCKS + 32768;
export const BYTE_JOINS: usize = CHAR_JOINS + 32768;
export const LEFTS: usize = BYTE_JOINS + 8192;
export const RIGHTS: usize = LEFTS + 2 * MERGES;
export const HIGHS: usize = RIGHTS + 2 * MERGES;

export const SHORT_CACHE: usize = LEFTS;
export const LONG_CACHE: usize = SHORT_CACHE + (16 << 15);
export const CACHES_END: usize = LONG_CACHE + (128 << 10);

export const BYTE_PAIRS: usize = 18 << 16;
export const FILTER: usize = BYTE_PAIRS + (4 << 16);
export const PAIRS: usize = FILTER + (1 << 18);
export const SHORT_TOKENS: usize = PAIRS + (8 << 18);
export const LONG_TOKENS: usize = SHORT_TOKENS + (32 << 15);
export const RESIDENT: usize = LONG_TOKENS + (32 << 14);
export const INPUT: usize = RESIDENT + (2 << 20);
export const SLACK: usize = 128;

/** What a kernel returns besides its return value. */
export const RESULTS: usize = memory.data(512, 16);

export function scratchAfter(end: usize): usize {
  return (max(end, INPUT) + SLACK + 15) & ~15;
}

/** Grows memory to hold everything below `end`, and traps if it cannot. */
export function reserve(end: usize): void {
  const missing = <i32>((end + 0xffff) >> 16) - memory.size();
  if (missing > 0 && memory.grow(missing) < 0) unreachable();
}
