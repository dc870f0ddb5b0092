// Turns tiktoken's list of tokens into one merge per token.
//
// Wherever a token forms, the merges inside its span run in the same order as they do for its bytes alone. So it only
// ever forms from one pair, and those pairs are the whole vocabulary: no token's bytes need shipping or comparing.
import { BYTE_JOINS, CHAR_JOINS, HIGHS, joinBit, LEFTS, RIGHTS } from '../../src/tokens/layout.ts';

function lastMerge(token: string, ranks: Map<string, number>): string[] {
  const parts = token.split('');
  const rankAt = (index: number): number => ranks.get(parts[index] + parts[index + 1]) ?? Infinity;
  const pairs = parts.slice(1).map((_, index) => rankAt(index));
  while (parts.length > 2) {
    const lowest = Math.min(...pairs);
    if (lowest === Infinity) throw new Error(`Merging never reaches token ${ranks.get(token)}.`);
    const index = pairs.indexOf(lowest);
    parts.splice(index, 2, parts[index] + parts[index + 1]);
    pairs.splice(index, 1);
    if (index > 0) pairs[index - 1] = rankAt(index - 1);
    if (index < pairs.length) pairs[index] = rankAt(index);
  }
  return parts;
}

const WHOLE_CHARACTER =
  '[^\\x80-\\xff]|[\\xc0-\\xdf][\\x80-\\xbf]|[\\xe0-\\xef][\\x80-\\xbf]{2}|[\\xf0-\\xf7][\\x80-\\xbf]{3}';
const LAST_CHARACTER = new RegExp(`(?:${WHOLE_CHARACTER})$`);
const FIRST_CHARACTER = new RegExp(`^(?:${WHOLE_CHARACTER})`);
const codePoint = (bytes: string): number => Buffer.from(bytes, 'latin1').toString().codePointAt(0) as number;

/** Notes which boundary between two characters a merge closes. Text can be split at any that is never noted. */
function noteJoin(file: Uint8Array, left: string, right: string): void {
  const next = right.charCodeAt(0);
  if ((next & 0xc0) === 0x80) return;
  const before = LAST_CHARACTER.exec(left)?.[0];
  const after = FIRST_CHARACTER.exec(right)?.[0];
  const bit =
    before && after
      ? CHAR_JOINS * 8 + joinBit(codePoint(before), codePoint(after))
      : BYTE_JOINS * 8 + left.charCodeAt(left.length - 1) * 256 + next;
  file[bit >> 3] |= 1 << (bit & 7);
}

export function writeMerges(file: Buffer, tokens: string[]): void {
  const ranks = new Map(tokens.map((token, rank) => [token, rank]));
  const idOf = (token: string): number => (token.length === 1 ? token.charCodeAt(0) : (ranks.get(token) as number));
  tokens.slice(256).forEach((token, merge) => {
    const [left, right] = lastMerge(token, ranks);
    file.writeUInt16LE(idOf(left) & 0xffff, LEFTS + 2 * merge);
    file.writeUInt16LE(idOf(right) & 0xffff, RIGHTS + 2 * merge);
    file[HIGHS + merge] = (idOf(left) >> 16) | ((idOf(right) >> 16) << 2);
    noteJoin(file, left, right);
  });
}
