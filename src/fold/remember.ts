// Chat memory in the fold. A cut quotes the person's rules and lasting facts from the turns that left, and a person's
// message is followed by the removed turns that bear on it. Both stay until the next cut, so requests extend each other.
import { FRAME_TOKENS } from '../counting/counter.ts';
import type { Block } from '../history/block.ts';
import { withoutPassages } from '../history/passages.ts';
import { blocksWhere } from '../history/window.ts';
import { isAsking } from '../recall/lasting.ts';
import type { Quote } from '../recall/memory.ts';
import { quoteLine } from '../recall/memory.ts';
import { sentencesOf } from '../text/sentences.ts';
import type { Job } from './job.ts';
import { takesText, userCarrier } from './note.ts';
import { unwrap } from './note-text.ts';
import { carriedSentences, LASTING, type QuoteKind, quotesText, RECALLED } from './remember-text.ts';
import type { FoldState } from './state.ts';

/** The most that each kind of quote takes: a share of the budget, and a number of tokens. */
export const MOST_RECALLED = { share: 0.22, tokens: 2000 };
const MOST_LASTING = { share: 0.08, tokens: 1500 };
/** Lasting sentences take no more than this share of what a cut has freed, or the next cut would come too soon. */
const LASTING_OF_FREE = 0.3;
/** A question brings a cut forward if less than this share of its matches would fit without one. */
export const LEAST_FITTING = 0.6;
/** How many of the latest requests, replies and tool exchanges tell a chat from an agent's work. */
const LATELY = 60;

const allowed = ({ context }: Job, { share, tokens }: typeof MOST_LASTING): number =>
  Math.min(tokens, share * (context.budget ?? 0));

const isOn = ({ context }: Job, state: FoldState): boolean =>
  context.remembers && !context.serverHeld && (state.omittedFrom !== undefined || state.earlierOmission !== undefined);

/** The person's own words or the model's. Passages that a host has put around a question are neither. */
function saidIn({ part, voice, arrived }: Block): string {
  const { value } = arrived.text;
  if (part.kind === 'user' && voice === 'person') return withoutPassages(value) ?? value;
  return part.kind === 'assistant' ? value : '';
}

/** Takes the blocks before the message `end` into memory. That is put off until something has left. */
function catchUp({ context }: Job, state: FoldState, end: number): void {
  const { blocks, memory, remembered } = state;
  for (; blocks[state.memorised]?.message < end; state.memorised++) {
    const block = blocks[state.memorised];
    const appended = block.noteTokens ? unwrap(block.part, context.kernels)?.after : undefined;
    for (const text of appended ? carriedSentences(appended) : []) memory.add({ index: -1, speaker: 'user', text });
    const text = saidIn(block);
    if (!text.trim()) continue;
    memory.add({ index: block.message, speaker: block.fromModel ? 'assistant' : 'user', text });
    remembered.set(block.message, [...(remembered.get(block.message) ?? []), block]);
  }
}

function isShown({ remembered, appendices }: FoldState, quote: Quote): boolean {
  const shows = ({ hasLeft, shown }: Block): boolean =>
    !hasLeft && (shown.steps.every(({ lossless }) => lossless) || shown.text.value.includes(quote.text.trim()));
  return (
    Boolean(remembered.get(quote.index)?.some(shows)) || appendices.some(({ text }) => text.includes(quoteLine(quote)))
  );
}

/** What quotes add to the window. A block or a blank line of their own may cost as much as a message's frame. */
const priceOf = ({ context }: Job, text: string): number => context.counter.text(text) + FRAME_TOKENS;

function allowance(job: Job, state: FoldState, kind: QuoteKind, tokens: number) {
  return {
    tokens: tokens - priceOf(job, quotesText(kind, [], job.context.kernels)),
    count: (text: string) => job.context.counter.text(text),
    isShown: (quote: Quote) => isShown(state, quote),
  };
}

/** Appends quotes to a message. Lines may count for more together than apart, so the oldest give way until they fit. */
function append(
  job: Job,
  state: FoldState,
  message: number,
  kind: QuoteKind,
  quotes: readonly Quote[],
  tokens: number,
): void {
  for (let kept = quotes; kept.length; kept = kept.slice(1)) {
    const text = quotesText(kind, kept, job.context.kernels);
    const price = priceOf(job, text);
    if (price > tokens) continue;
    state.appendices.push({ message, text, cause: kind.cause, quoted: kept.map(({ index }) => index) });
    state.addedTokens += price;
    state.tokens += price;
    return;
  }
}

/** After a cut that left `free` tokens, quotes the rules and lasting facts that are no longer shown. */
export function quoteLasting(job: Job, state: FoldState, free: number): void {
  const tokens = Math.min(allowed(job, MOST_LASTING), free * LASTING_OF_FREE);
  const carrier = isOn(job, state) ? userCarrier(job, state) : undefined;
  if (!carrier || carrier.pinned) return;
  catchUp(job, state, state.unseenFrom);
  append(job, state, carrier.message, LASTING, state.memory.lasting(allowance(job, state, LASTING, tokens)), tokens);
}

/** What the person has said since the model last spoke, in messages of their own. */
function newBlocks({ spans }: FoldState): Block[] {
  const since = spans.findLastIndex(({ blocks }) => blocks.some(({ fromModel }) => fromModel));
  return blocksWhere(spans.slice(since + 1), (block) => saidIn(block) !== '');
}

const asks = (said: readonly Block[]): boolean => said.some((block) => sentencesOf(saidIn(block)).some(isAsking));

/** Whether the conversation has lately been mostly talk, as opposed to an agent's work with tools. */
function isChat({ units }: Job, { spans }: FoldState): boolean {
  const { unit } = spans[spans.length - 1];
  // A unit's index is no greater than that of its first message, so the search can begin there.
  const end = units.lastIndexOf(unit, unit.start) + 1;
  const kinds = units.slice(Math.max(0, end - LATELY), end).map(({ kind }) => kind);
  return kinds.filter((kind) => kind === 'exchange').length <= 2 * kinds.filter((kind) => kind === 'user').length;
}

function bearingOn(job: Job, state: FoldState, said: readonly Block[], tokens: number): Quote[] {
  const last = said.at(-1);
  // A message in output that was fed back has had its quotes.
  if (!last || last.pinned || last.earlierNote || !takesText(job, last)) return [];
  // An agent has the ledger for what it said itself, so quotes are worth their price only once the person's turns leave.
  const hasLostRequests = (): boolean => state.removed.some(({ block }) => block.voice === 'person');
  if (!isChat(job, state) && !(asks(said) && hasLostRequests())) return [];
  catchUp(job, state, said[0].message);
  return state.memory.bearingOn(said.map(saidIn).join('\n'), allowance(job, state, RECALLED, tokens));
}

/**
 * The tokens that the person's new message needs, if `free` may be too few. Only a question in a chat is worth a cut:
 * in the middle of an agent's work, a cut loses more than the quotes bring.
 */
export function tokensToRecall(job: Job, state: FoldState, free: number): number {
  if (free >= LEAST_FITTING * allowed(job, MOST_RECALLED)) return 0;
  const said = isOn(job, state) ? newBlocks(state) : [];
  if (!asks(said) || !isChat(job, state)) return 0;
  const quotes = bearingOn(job, state, said, allowed(job, MOST_RECALLED));
  return quotes.length && LEAST_FITTING * priceOf(job, quotesText(RECALLED, quotes, job.context.kernels));
}

/** Follows the person's new message with the removed turns that bear on it, within `free` tokens. */
export function quoteRecalled(job: Job, state: FoldState, free: number): void {
  const said = isOn(job, state) ? newBlocks(state) : [];
  const tokens = Math.min(allowed(job, MOST_RECALLED), free);
  const quotes = bearingOn(job, state, said, tokens);
  if (quotes.length) append(job, state, said[said.length - 1].message, RECALLED, quotes, tokens);
}
