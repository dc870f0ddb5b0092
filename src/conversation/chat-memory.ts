// Chat memory: when a person's message arrives, the removed turns that bear on it are quoted after it. The quotes are
// recorded in the log, so that later views repeat them and still extend this one.
import { FRAME_TOKENS } from '../counting/counter.ts';
import { LEAST_FITTING, MOST_RECALLED } from '../fold/remember.ts';
import { quotesText, RECALLED } from '../fold/remember-text.ts';
import type { Message } from '../formats/format.ts';
import { FORMATS } from '../formats/read.ts';
import { withoutPassages } from '../history/passages.ts';
import { groupMessages } from '../history/units.ts';
import { kernelsFor } from '../kernels/engines.ts';
import { isAsking } from '../recall/lasting.ts';
import { ChatMemory, type Quote, quoteLine } from '../recall/memory.ts';
import { sentencesOf } from '../recall/sentences.ts';
import type { CompactionContext, Snapshot } from './compaction/context.ts';
import type { Log } from './log/log.ts';
import { messageId, recallsIn, type State } from './log/state.ts';
import { viewId } from './log/unanswered.ts';

/** The search goes back a page of messages at a time, until it has read this many characters. */
const SEARCHED_LENGTH = 2_000_000;
const PAGE_MESSAGES = 200;

/** What the person and the model say in these messages, the first of which has the index `from`. */
function quotesIn(messages: readonly Message[], from: number): Quote[] {
  const { voiceOf } = groupMessages(messages);
  return messages.flatMap(({ role, parts }, position): Quote | [] => {
    const speaker = role === 'model' ? 'assistant' : 'user';
    const said = parts.filter((part) => part.kind === speaker && !voiceOf.has(part));
    const text = said.map((part) => (role === 'user' && withoutPassages(part.text)) || part.text).join('\n');
    return text.trim() ? { index: from + position, speaker, text } : [];
  });
}

async function memoryBefore(log: Log, state: State, end: number): Promise<ChatMemory> {
  const format = FORMATS[state.format];
  const pages: Quote[][] = [];
  for (let to = end, length = 0; to > 0 && length < SEARCHED_LENGTH; to -= PAGE_MESSAGES) {
    const page: Quote[] = [];
    let from = Math.max(0, to - PAGE_MESSAGES);
    for await (const batch of log.batches(state, from, to)) {
      page.push(
        ...quotesIn(
          batch.map(({ message }) => format.readMessage(message, '')),
          from,
        ),
      );
      from += batch.length;
      for (const { size } of batch) length += size;
    }
    pages.unshift(page);
  }
  const memory = new ChatMemory();
  for (const quote of pages.flat()) memory.add(quote);
  return memory;
}

/** The search of the history for a person's new message. Each method takes the view as it then stands. */
export interface Search {
  needsCompaction(snapshot: Snapshot): boolean;
  /** Records the quotes that fit, and says whether there were any. */
  record(snapshot: Snapshot): Promise<boolean>;
}

/** Gives nothing unless something has left the view, and it ends in a person's message that has no quotes yet. */
export async function searchFor(
  { log, engine }: CompactionContext,
  { state, view }: Snapshot,
): Promise<Search | undefined> {
  const index = state.length - 1;
  const isDue = (now: State): boolean =>
    now.id === state.id &&
    messageId(now, now.length - 1) === messageId(state, index) &&
    !recallsIn(now).some((recall) => recall.index === index);
  const last = view.messages.at(-1);
  const isPersons = last?.role === 'user' && last.index === index && !last.parts.some(({ kind }) => kind === 'result');
  if (!state.replacement || view.serverHeld || !isPersons || !isDue(state)) return undefined;
  const said = quotesIn(view.messages.slice(-2), index - 1).find((quote) => quote.index === index)?.text;
  if (!said) return undefined;
  const memory = await log.read(async (now) => (isDue(now) ? memoryBefore(log, now, index) : new ChatMemory()));

  const textOf = (quotes: readonly Quote[]): string => quotesText(RECALLED, quotes, kernelsFor(engine)).toWellFormed();
  const quotesWithin = (free: number, { view, counter, budget }: Snapshot): Quote[] => {
    const shown = view.messages.flatMap(({ parts }) => parts.map(({ text }) => text)).join('\n');
    const isShown = (quote: Quote): boolean => shown.includes(quote.text.trim()) || shown.includes(quoteLine(quote));
    // The quotes' own paragraph or block may cost as much as two messages' frames.
    const frame = counter.text(textOf([])) + 2 * FRAME_TOKENS;
    const tokens = Math.min(budget * MOST_RECALLED.share, MOST_RECALLED.tokens, free) - frame;
    return tokens > 0 ? memory.bearingOn(said, { tokens, count: counter.text, isShown }) : [];
  };

  return {
    needsCompaction(snapshot) {
      const { view, counter, budget, tokens } = snapshot;
      // In the middle of an agent's work, a compaction loses more than the quotes bring.
      const isChat = !view.messages.slice(-6).some(({ parts }) => parts.some(({ kind }) => kind === 'call'));
      const quotes = isChat && sentencesOf(said).some(isAsking) ? quotesWithin(budget, snapshot) : [];
      return quotes.length > 0 && LEAST_FITTING * counter.text(textOf(quotes)) > budget - tokens;
    },
    async record(snapshot) {
      const quotes = quotesWithin(snapshot.budget - snapshot.tokens, snapshot);
      if (!quotes.length) return false;
      const quoted = [...new Set(quotes.map((quote) => quote.index))];
      const event = {
        type: 'message/recall',
        index,
        id: messageId(state, index),
        text: textOf(quotes),
        quoted,
      } as const;
      await log.update((now) => (isDue(now) && viewId(now) === viewId(snapshot.state) ? [event] : []));
      return true;
    },
  };
}
