// When a person's message arrives, the fold's chat memory picks the removed turns that bear on it. Its quotes are
// recorded in the log, so that later views repeat them and still extend this one.
import { createJob } from '../fold/job.ts';
import { quotesFor, type Sent } from '../fold/quotes-for.ts';
import type { Json } from '../formats/format.ts';
import { FORMATS } from '../formats/read.ts';
import { type CompactionContext, coreOptions, type Snapshot } from './compaction/context.ts';
import type { Log } from './log/log.ts';
import { messageId, recallsIn, type State } from './log/state.ts';
import { viewId } from './log/unanswered.ts';
import { withoutBulk } from './reduce-size.ts';
import { isWhole } from './view.ts';

/** The search goes back a page of messages at a time, until it has read this many characters. */
const SEARCHED_LENGTH = 2_000_000;
const PAGE_MESSAGES = 200;

/** The history's latest messages, without the media and long results that no search reads. */
async function latestMessages(log: Log, state: State): Promise<Json[]> {
  const format = FORMATS[state.format];
  const pages: Json[][] = [];
  for (let to = state.length, length = 0; to > 0 && length < SEARCHED_LENGTH; to -= PAGE_MESSAGES) {
    const from = Math.max(0, to - PAGE_MESSAGES);
    const page: Json[] = [];
    for await (const batch of log.batches(state, from, to)) {
      for (const { message, size } of batch) {
        const reduced = withoutBulk(format.readMessage(message, ''), from + page.length, format);
        page.push(reduced ? log.detached(reduced) : message);
        length += size;
      }
    }
    pages.unshift(page);
  }
  return pages.flat();
}

function sentIn({ view, budget, tokens }: Snapshot): Sent {
  const changed = view.messages.filter(({ entry }) => typeof entry !== 'number');
  return {
    whole: new Set(view.messages.flatMap(({ index, entry }) => (isWhole(entry) ? index : []))),
    // Those of a compaction are in the messages that it changed.
    quotes: [...changed.flatMap(({ parts }) => parts.map(({ text }) => text)), ...view.recalls.map(({ text }) => text)],
    free: budget - tokens,
  };
}

/** The search of the history for a person's new message. Each method takes the view as it then stands. */
export interface Search {
  /** How many tokens a compaction should make room for, or 0. */
  tokensWanted(snapshot: Snapshot): number;
  /** Records the quotes that fit, and says whether there were any. */
  record(snapshot: Snapshot): Promise<boolean>;
}

/** Gives nothing unless something has left the view, and it ends in a person's message that has no quotes yet. */
export async function searchFor(context: CompactionContext, snapshot: Snapshot): Promise<Search | undefined> {
  const { log, tokenizer } = context;
  const { state, view, budget } = snapshot;
  const index = state.length - 1;
  const id = messageId(state, index);
  const isDue = (now: State): boolean =>
    now.id === state.id &&
    messageId(now, now.length - 1) === id &&
    !recallsIn(now).some((recall) => recall.index === index);
  const last = view.messages.at(-1);
  const isPersons = last?.role === 'user' && last.entry === index && last.parts.some(({ kind }) => kind === 'user');
  if (!state.replacement || view.serverHeld || !isPersons || !isDue(state)) return undefined;
  const latest = await log.read(async (now) => (isDue(now) ? latestMessages(log, now) : undefined));
  if (!latest) return undefined;

  const places = latest.map((_, position) => state.length - latest.length + position);
  const options = { ...coreOptions(context, view), budget };
  const quotes = quotesFor(createJob(tokenizer, view.withMessages(latest), options, { places }));
  return {
    tokensWanted: (current) => quotes.tokensWanted(sentIn(current)),
    async record(current) {
      const appendix = quotes.appendix(sentIn(current));
      if (!appendix) return false;
      const [text, quoted] = [appendix.text.toWellFormed(), [...new Set(appendix.quoted)]];
      const event = { type: 'message/recall', index, id, text, quoted } as const;
      await log.update((now) => (isDue(now) && viewId(now) === viewId(current.state) ? [event] : []));
      return true;
    },
  };
}
