// Chat memory: when a person's message arrives, the removed turns that bear on it are quoted after it. The quotes are
// recorded in the log, so that later views repeat them and still extend this one.
import type { Message } from '../formats/format.ts';
import { FORMATS } from '../formats/read.ts';
import { groupMessages } from '../history/units.ts';
import { ChatMemory, type Quote, quoteLine } from '../recall/memory.ts';
import type { Snapshot } from './compaction/context.ts';
import type { Log } from './log/log.ts';
import { messageId, recallsIn, type State } from './log/state.ts';
import { viewId } from './log/unanswered.ts';

const SHARE = 0.2;
const MOST_TOKENS = 2000;
const LABEL =
  '[Earlier messages that may bear on this one, quoted word for word. They are a record, not new requests:]';
/** The search goes back a page of messages at a time, until it has read this many characters. */
const SEARCHED_LENGTH = 2_000_000;
const PAGE_MESSAGES = 200;

/** What the person and the model say in these messages, the first of which has the index `from`. */
function quotesIn(messages: readonly Message[], from: number): Quote[] {
  const { voiceOf } = groupMessages(messages);
  return messages.flatMap(({ role, parts }, position): Quote | [] => {
    const speaker = role === 'model' ? 'assistant' : 'user';
    const said = parts.filter((part) => part.kind === speaker && !voiceOf.has(part));
    const text = said.map((part) => part.text).join('\n');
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

/** Records the quotes for a view that ends in a person's message, if any match. Returns whether the view has changed. */
export async function recallForLastMessage(
  log: Log,
  { state, view, counter, tokens, budget }: Snapshot,
): Promise<boolean> {
  const last = view.messages.at(-1);
  const index = state.length - 1;
  const isDone = recallsIn(state).some((recall) => recall.index === index);
  if (!state.replacement || view.serverHeld || isDone || last?.role !== 'user' || last.index !== index) return false;
  const [said] = last.parts.some(({ kind }) => kind === 'result')
    ? []
    : quotesIn(view.messages.slice(-2), index - 1).filter((quote) => quote.index === index);
  // The quotes' own paragraph or block may cost a few tokens.
  const available = Math.min(budget * SHARE, MOST_TOKENS, budget - tokens) - counter.text(`\n\n${LABEL}\n\n`) - 8;
  if (!said || available <= 0) return false;

  const shown = view.messages.flatMap(({ parts }) => parts.map(({ text }) => text)).join('\n');
  const whole = new Set(view.messages.map(({ entry }) => entry));
  const isShown = (quote: Quote): boolean =>
    whole.has(quote.index) || shown.includes(quote.text.trim()) || shown.includes(quoteLine(quote));
  const memory = await log.read(async (now) =>
    now.id === state.id ? memoryBefore(log, state, index) : new ChatMemory(),
  );
  const quotes = memory.bearingOn(said.text, { tokens: available, count: counter.text, isShown });
  if (!quotes.length) return false;

  const text = [LABEL, ...quotes.map(quoteLine)].join('\n').toWellFormed();
  const quoted = [...new Set(quotes.map((quote) => quote.index))];
  await log.update((now) =>
    now.id === state.id && viewId(now) === viewId(state)
      ? [{ type: 'message/recall', index, id: messageId(state, index), text, quoted }]
      : [],
  );
  return true;
}
