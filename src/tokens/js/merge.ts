// Byte-pair merging: join the adjacent pair that makes the lowest token, leftmost first, until none is left.
import { bytePairs, mergeOf, NO_MERGE } from './tables.ts';

const SHORT = 48;
const WINDOW = 2048;

/** A doubly linked list of tokens, each kept at the offset of its first byte. */
interface Parts {
  readonly tokens: Int32Array;
  readonly next: Int32Array;
  readonly previous: Int32Array;
  /** A tournament tree, whose leaves hold what each token would merge into with the next. */
  readonly tree: Int32Array;
}

const allocate = (size: number): Parts => ({
  tokens: new Int32Array(size),
  next: new Int32Array(size),
  previous: new Int32Array(size + 1),
  tree: new Int32Array(4 * size),
});
const shared = allocate(2 * WINDOW);
const shortTokens = new Int32Array(SHORT);
const shortMerges = new Int32Array(SHORT);

/** Quadratic, and the fastest way for the short pieces that nearly all text is made of. */
function countShort(bytes: Uint8Array, start: number, end: number): number {
  let count = end - start;
  for (let at = 0; at < count; at++) {
    shortTokens[at] = bytes[start + at];
    shortMerges[at] = bytePairs[bytes[start + at] | (bytes[start + at + 1] << 8)];
  }
  for (;;) {
    let lowest = NO_MERGE << 8;
    for (let at = 0; at < count - 1; at++) lowest = Math.min(lowest, (shortMerges[at] << 8) | at);
    const token = lowest >> 8;
    if (token === NO_MERGE) return count;
    const place = lowest & 255;
    count--;
    for (let at = place + 1; at < count; at++) {
      shortTokens[at] = shortTokens[at + 1];
      shortMerges[at] = shortMerges[at + 1];
    }
    shortTokens[place] = token;
    if (place > 0) shortMerges[place - 1] = mergeOf(shortTokens[place - 1], token);
    if (place < count - 1) shortMerges[place] = mergeOf(token, shortTokens[place + 1]);
  }
}

function setLeaf(tree: Int32Array, leaf: number, token: number): void {
  tree[leaf] = token;
  for (let node = leaf >> 1; node > 0; node >>= 1) {
    const lowest = Math.min(tree[2 * node], tree[2 * node + 1]);
    if (tree[node] === lowest) return;
    tree[node] = lowest;
  }
}

/** Merges `size` bytes in n log n, and returns the offset that follows each token. */
function mergeWindow(bytes: Uint8Array, start: number, size: number): Int32Array {
  const { tokens, next, previous, tree } = size <= shared.tokens.length ? shared : allocate(size);
  const leaves = 1 << (32 - Math.clz32(size - 1));
  for (let at = 0; at < size; at++) {
    tokens[at] = bytes[start + at];
    next[at] = at + 1;
    previous[at] = at - 1;
    tree[leaves + at] = bytePairs[bytes[start + at] | (bytes[start + at + 1] << 8)];
  }
  tree.fill(NO_MERGE, leaves + size - 1, 2 * leaves);
  for (let node = leaves - 1; node > 0; node--) tree[node] = Math.min(tree[2 * node], tree[2 * node + 1]);
  while (tree[1] !== NO_MERGE) {
    const token = tree[1];
    let node = 1;
    while (node < leaves) node = 2 * node + Number(tree[2 * node] !== token);
    const place = node - leaves;
    const after = next[next[place]];
    setLeaf(tree, leaves + next[place], NO_MERGE);
    tokens[place] = token;
    next[place] = after;
    previous[after] = place;
    if (place > 0) setLeaf(tree, leaves + previous[place], mergeOf(tokens[previous[place]], token));
    setLeaf(tree, node, after < size ? mergeOf(token, tokens[after]) : NO_MERGE);
  }
  return next;
}

/**
 * Merges a window at a time, so that a huge piece takes linear time and one byte of memory for each of its own.
 * A list of tokens is the right one exactly when each adjacent pair, merged alone, stays that pair. So each window
 * starts a few tokens back, and fits on if its first token comes out as before; if not, it starts further back.
 */
function countLong(bytes: Uint8Array, start: number, end: number): number {
  const lengths = new Uint8Array(end - start);
  let count = 0;
  for (let done = start, back = 4; done < end; ) {
    const kept = Math.max(0, count - back);
    let from = done;
    for (let index = kept; index < count; index++) from -= lengths[index];
    const size = Math.min(end, done + WINDOW) - from;
    const next = mergeWindow(bytes, from, size);
    if (kept > 0 && next[0] !== lengths[kept]) {
      back *= 2;
      continue;
    }
    count = kept;
    for (let at = 0; at < size; at = next[at]) lengths[count++] = next[at] - at;
    done = from + size;
    back = 4;
  }
  return count;
}

export function countMerged(bytes: Uint8Array, start: number, end: number): number {
  return end - start <= SHORT ? countShort(bytes, start, end) : countLong(bytes, start, end);
}
