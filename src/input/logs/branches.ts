// An edit or a rewind starts a branch beside the old one, so many logs are trees in which each row names its parent.
import type { Json } from '../../formats/format.ts';

/** In a log that is written row by row, the rows that lead to the last one, in the order of the file. */
export function lastBranch(rows: readonly Json[], idKey: string, parentKey: string): Json[] {
  const indexOf = new Map(rows.map((row, index) => [row[idKey], index]));
  const ids = new Set<unknown>();
  for (let index = rows.length - 1; index >= 0; ) {
    ids.add(rows[index][idKey]);
    const parent = rows[index][parentKey];
    if (parent === null) break;
    // Where the parent was never written, the order of the file stands in.
    index = Math.min(indexOf.get(parent) ?? index, index - 1);
  }
  return rows.filter((row) => ids.has(row[idKey]));
}

/** In an export, which is complete but may be in any order, the nodes from the root to `leaf`. */
export function branchTo(leaf: Json | undefined, nodes: ReadonlyMap<unknown, Json>, parentKey: string): Json[] {
  const branch = new Set<Json>();
  for (let node = leaf; node && !branch.has(node); node = nodes.get(node[parentKey])) branch.add(node);
  return [...branch].reverse();
}
