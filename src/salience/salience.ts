import { type Block, isRequest } from '../history/block.ts';
import type { Context } from '../history/context.ts';
import { Text } from '../history/text.ts';
import { blocksOf, type Window } from '../history/window.ts';
import { type Facts, LAST_USED, SEEN, USES, WIDTH } from './facts.ts';
import { compareBlocks } from './redundancy.ts';
import { relevances } from './relevance.ts';

export interface Salience {
  readonly score: number;
  readonly recency: number;
  readonly relevance: number;
  readonly utility: number;
  readonly redundancy: number;
}

const LATEST_REQUESTS = 2;
/** How many names, found in no other block, make for a utility of one half. */
const TELLING_NAMES = 2;

/** The task, the latest requests and the latest thing that the model said it would do. */
function goalOf(window: Window, blocks: readonly Block[], context: Context): Text[] {
  if (context.goal !== undefined) return [new Text(context.goal, context)];
  const requests = window.spans.flatMap((span) => span.blocks.filter((block) => isRequest(block, span)));
  const task = requests.findLast((block) => block.message < (window.firstReply ?? 0));
  const intent = blocks.findLast((block) => block.part.kind === 'assistant');
  return [task, ...requests.slice(-LATEST_REQUESTS), intent].flatMap((block) => block?.arrived.text ?? []);
}

/** A name counts by its rarity: one that is everywhere says nothing of where the model took it from. */
function utilityOf({ part, scans = [], message }: Block, facts: Facts): number {
  if (part.kind === 'user' || part.kind === 'system') return 1;
  const { cells } = facts;
  let reused = 0;
  for (const { names } of scans) {
    for (let i = 0; i < names.length; i += 3) {
      const at = facts.find(names[i]) * WIDTH;
      if (at < 0 || cells[at + LAST_USED] <= message) continue;
      const sources = part.kind === 'result' ? cells[at + SEEN] - cells[at + USES] : cells[at + SEEN] - 1;
      reused += 1 / Math.max(1, sources * sources);
    }
  }
  return reused / (reused + TELLING_NAMES);
}

export function recordBlocks(window: Window): void {
  for (const span of window.spans) {
    for (const block of span.blocks) if (!block.scans && !span.isNote) window.usage.record(block);
  }
}

/** The salience of each block of the window, as of its last message. */
export function saliences(window: Window, context: Context): Map<Block, Salience> {
  const { weights, halfLife, duplicateThreshold } = context;
  const blocks = blocksOf(window);
  const now = blocks.at(-1)?.message ?? 0;
  recordBlocks(window);
  compareBlocks(blocks, context);
  const matches = relevances(blocks, goalOf(window, blocks, context));
  return new Map(
    blocks.map((block, at) => {
      const recency = 0.5 ** ((now - block.message) / halfLife);
      const relevance = matches[at];
      const utility = utilityOf(block, window.usage.facts);
      const similarity = block.similarity ?? 0;
      const redundancy = similarity >= duplicateThreshold ? similarity : 0;
      const score =
        weights.recency * recency +
        weights.relevance * relevance +
        weights.utility * utility -
        weights.redundancy * redundancy;
      return [block, { score, recency, relevance, utility, redundancy }];
    }),
  );
}
