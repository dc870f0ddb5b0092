// Orders what has left by worth, and forgets the least of it so that the record does not grow.
import { type Block, WHOLE } from '../history/block.ts';
import type { Scan } from '../kernels/engines.ts';
import { type Facts, STAMP, WIDTH } from '../salience/facts.ts';
import type { Topic } from '../salience/topics.ts';
import type { Usage } from '../salience/usage.ts';
import { worthOfFact, worthOfTopic } from './worth.ts';

/** Worths are sorted by the top bits of their float, which tell apart steps of about 5%. */
const DROPPED_BITS = 19;
const BUCKETS = 2 ** (31 - DROPPED_BITS);

export interface Ranking {
  readonly facts: Facts;
  /** The topics that have left. In `order` and `worths` they are numbered after the facts. */
  readonly topics: readonly Topic[];
  /** Best first. What is still visible is not in it. */
  readonly order: Int32Array;
  readonly worths: Float32Array;
}

/** Stamps the rows of all that a text holds. */
export function markFacts(facts: Facts, { names, lines }: Scan, stamp: number): void {
  const { cells } = facts;
  for (let i = 0; i < names.length; i += 3) {
    const row = facts.find(names[i]);
    if (row >= 0) cells[row * WIDTH + STAMP] = stamp;
  }
  for (let i = 0; i < lines.length; i++) {
    const row = lines[i] === 0 ? -1 : facts.find(-lines[i]);
    if (row >= 0) cells[row * WIDTH + STAMP] = stamp;
  }
}

function bestFirst(worths: Float32Array): Int32Array {
  const bits = new Int32Array(worths.buffer);
  const starts = new Int32Array(BUCKETS + 1);
  for (let i = 0; i < bits.length; i++) starts[BUCKETS - (bits[i] >> DROPPED_BITS)]++;
  for (let bucket = 1; bucket <= BUCKETS; bucket++) starts[bucket] += starts[bucket - 1];
  const order = new Int32Array(bits.length);
  for (let i = 0; i < bits.length; i++) order[starts[BUCKETS - 1 - (bits[i] >> DROPPED_BITS)]++] = i;
  return order;
}

export function rank({ facts, topics: all }: Usage, visible: readonly Block[], now: number): Ranking {
  const stamp = facts.nextStamp();
  for (const { own, scans } of visible) {
    for (const scan of own.level === WHOLE && scans ? scans : [own.text.scan]) markFacts(facts, scan, stamp);
  }
  const topics = [...all.values()].filter((topic) => topic.hasLeft);
  const worths = new Float32Array(facts.count + topics.length);
  let shown = 0;
  for (let row = 0; row < facts.count; row++) {
    const isShown = facts.cells[row * WIDTH + STAMP] === stamp;
    if (isShown) shown++;
    worths[row] = isShown ? Number.POSITIVE_INFINITY : worthOfFact(facts, row, now, stamp);
  }
  for (const [i, topic] of topics.entries()) worths[facts.count + i] = worthOfTopic(topic, now);
  return { facts, topics, order: bestFirst(worths).subarray(shown), worths };
}

/** Keeps on record what is visible, and about the best `size` of the rest. The ranking is of no use afterwards. */
export function forget(usage: Usage, { facts, topics, order, worths }: Ranking, size: number): void {
  if (order.length <= size) return;
  const least = worths[order[size]] * 1.001;
  for (const [i, topic] of topics.entries()) if (worths[facts.count + i] < least) usage.topics.delete(topic.subject);
  facts.retain(worths, least);
}
