// Chat memory for a caller that keeps the compacted request itself, and so knows what the model can still read.
import { arriveAll } from './arrive.ts';
import type { Job } from './job.ts';
import { quoteRecalled, tokensToRecall } from './remember.ts';
import type { Appendix } from './state.ts';

/** What the model is sent of a history. */
export interface Sent {
  /** The messages that it is sent whole. */
  readonly whole: ReadonlySet<number>;
  /** The quotes that it already has. */
  readonly quotes: readonly string[];
  /** How many more tokens fit the budget. */
  readonly free: number;
}

export interface Quotes {
  /** How many tokens a cut should make room for. It is 0 unless the quotes are worth a cut. */
  tokensWanted(sent: Sent): number;
  /** What to add to the history's last message, if that is the person's and anything bears on it. */
  appendix(sent: Sent): Appendix | undefined;
}

const SENT = { pass: 'recall', reason: 'was quoted before', lossless: true } as const;

/** The search of a job's messages. */
export function quotesFor(job: Job): Quotes {
  const state = arriveAll(job);
  state.omittedFrom = 0;

  function show({ whole, quotes }: Sent): void {
    for (const block of state.blocks) block.hasLeft = !whole.has(job.places?.[block.message] ?? block.message);
    state.removed.length = 0;
    for (const block of state.blocks) if (block.hasLeft) state.removed.push({ block, cause: SENT });
    state.appendices = quotes.map((text) => ({ message: -1, text, cause: SENT }));
  }

  return {
    tokensWanted(sent) {
      show(sent);
      return tokensToRecall(job, state, sent.free);
    },
    appendix(sent) {
      show(sent);
      quoteRecalled(job, state, sent.free);
      return state.appendices[sent.quotes.length];
    },
  };
}
