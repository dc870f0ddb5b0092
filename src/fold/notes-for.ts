import { blocksOf } from '../history/window.ts';
import { rank } from '../ledger/rank.ts';
import { writeNotes } from '../ledger/write.ts';
import type { CompactOptions } from '../options.ts';
import { recordBlocks } from '../salience/salience.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import { arriveAll } from './arrive.ts';
import { createJob } from './job.ts';

/** The ledger's notes on a whole request or list of messages, as if all of it had left, within `maxTokens`. */
export function notesFor(tokenizer: Tokenizer, request: unknown, maxTokens: number, options?: CompactOptions): string {
  const job = createJob(tokenizer, request, options);
  const window = arriveAll(job);
  recordBlocks(window);
  for (const block of blocksOf(window)) for (const topic of block.topics ?? []) topic.hasLeft = true;
  const ranking = rank(window.usage, [], job.transcript.messages.length);
  for (let room = maxTokens; ; ) {
    const notes = writeNotes(ranking, room, job.context);
    const tokens = job.context.counter.text(notes);
    if (!notes || tokens <= maxTokens) return notes;
    room *= (0.95 * maxTokens) / tokens;
  }
}
