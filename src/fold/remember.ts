// Chat memory in the fold. A cut writes a record of what the person said in the turns that left, and a person's message
// is followed by the removed turns that bear on it. Both stay until the next cut, so requests extend each other.
import { FRAME_TOKENS } from '../counting/counter.ts';
import { senderOf } from '../formats/sender.ts';
import type { Block } from '../history/block.ts';
import { withoutPassages } from '../history/passages.ts';
import { DATE_OR_TIME, isShortMessage } from '../history/turns.ts';
import { blocksWhere } from '../history/window.ts';
import { questionsIn } from '../recall/chat-search.ts';
import type { Allowance, Quotes } from '../recall/quotes.ts';
import { quoteLine, type Said } from '../recall/said.ts';
import {
  LEAST_FITTING,
  LENGTHS,
  RECALLED_SHARE,
  RECALLED_TOKENS,
  RECORD_OF_FREE,
  RECORD_SHARE,
  RECORD_TOKENS,
} from '../recall/tuning.ts';
import { sentencesOf } from '../text/sentences.ts';
import type { Job } from './job.ts';
import { takesText, userCarrier } from './note.ts';
import { carriedRecord, type QuoteKind, quotesText, RECALLED, RECORD } from './remember-text.ts';
import type { Appendix, FoldState } from './state.ts';

/** How many of the latest requests, replies and tool exchanges tell a chat from an agent's work. */
const LATELY = 60;

const allowed = ({ context }: Job, share: number, tokens: number): number =>
  Math.min(tokens, share * (context.budget ?? 0));

const isOn = ({ context }: Job, state: FoldState): boolean =>
  context.remembers && !context.serverHeld && (state.omittedFrom !== undefined || state.earlierOmission !== undefined);

const isPersons = (block: Block): boolean =>
  block.part.kind === 'user' && (block.voice === 'person' || isShortMessage(block));
const isWhole = ({ shown }: Block): boolean => shown.steps.every(({ lossless }) => lossless);

/** What dates a message in the text that a host put beside it: a short one with a number, or one sentence of a reminder. */
function timestampIn({ voice, template, part, arrived: { text } }: Block): string | undefined {
  const isHosts = part.kind === 'system' ? template !== undefined : voice === 'host';
  if (!isHosts || text.value.length > LENGTHS.ownWords || !/\d/.test(text.value)) return undefined;
  return text.value.length <= LENGTHS.short
    ? text.value
    : sentencesOf(text.value).find((each) => DATE_OR_TIME.test(each));
}

/** What the person or the model says in some blocks. Of what a host has added to that, only a timestamp is kept. */
function saidIn(blocks: readonly Block[]): string {
  const hasPerson = blocks.some(isPersons);
  let said = '';
  for (const block of blocks) {
    const { value } = block.arrived.text;
    const ofModel = block.part.kind === 'assistant' && value;
    const text = !hasPerson ? ofModel : isPersons(block) ? withoutPassages(value) || value : timestampIn(block);
    if (text) said = said ? `${said}\n${text}` : text;
  }
  return said.trim();
}

/** Takes the messages before `end` into memory. That is put off until something of theirs is wanted. */
function catchUp({ transcript, places }: Job, state: FoldState, end: number): void {
  const { memory, remembered } = state;
  while (state.blocks[state.memorised]?.message < end) {
    const { message, fromModel } = state.blocks[state.memorised];
    // Some hosts date a message in a system message before it.
    const before = state.blocks[state.memorised - 1];
    const blocks = before?.part.kind === 'system' ? [before] : [];
    while (state.blocks[state.memorised]?.message === message) blocks.push(state.blocks[state.memorised++]);
    for (const { appended } of blocks) for (const said of appended ? carriedRecord(appended) : []) memory.add(said);
    const text = saidIn(blocks);
    if (!text) continue;
    const index = places?.[message] ?? message;
    memory.add({ index, role: fromModel ? 'assistant' : 'user', name: senderOf(transcript.messages[message]), text });
    remembered.set(
      index,
      blocks.filter((block) => isPersons(block) || block.part.kind === 'assistant'),
    );
  }
}

function isShown({ remembered, appendices }: FoldState, said: Said, text: string): boolean {
  const blocks = remembered.get(said.index) ?? [];
  if (blocks.length && blocks.every((block) => !block.hasLeft && isWhole(block))) return true;
  if (blocks.some(({ hasLeft, shown }) => !hasLeft && shown.text.value.includes(text))) return true;
  // A match that is in the record is quoted again, or only its neighbours would stand beside the question.
  const holders = appendices.filter(
    ({ cause, quoted }) => cause !== RECORD.cause && (quoted?.includes(said.index) ?? true),
  );
  return holders.some((appendix) => appendix.text.includes(text === said.text ? quoteLine(said, text) : text));
}

/** What quotes add to the window. A block or a blank line of their own may cost as much as a message's frame. */
const priceOf = ({ context }: Job, text: string): number => context.counter.text(text) + FRAME_TOKENS;

/** The quotes that `choose` finds room for in `tokens`, as they would follow a message. */
function quotesWithin(
  job: Job,
  state: FoldState,
  kind: QuoteKind,
  tokens: number,
  choose: (allowance: Allowance) => Quotes,
): (Omit<Appendix, 'message'> & { price: number }) | undefined {
  const { counter, kernels } = job.context;
  for (let room = tokens - priceOf(job, quotesText(kind, [], kernels)); room > 0; ) {
    const { lines, indices } = choose({
      tokens: room,
      count: (line) => counter.text(line),
      isShown: (said, text) => isShown(state, said, text),
    });
    if (!lines.length) break;
    const text = quotesText(kind, lines, kernels);
    const price = priceOf(job, text);
    if (price <= tokens) return { text, cause: kind.cause, quoted: indices, price };
    // Lines may count for more together than apart. They are chosen again, since one may depend on another.
    room -= Math.max(price - tokens, FRAME_TOKENS);
  }
  return undefined;
}

function append(state: FoldState, { message }: Block, quotes: ReturnType<typeof quotesWithin>): void {
  if (!quotes) return;
  const { price, ...appendix } = quotes;
  state.appendices.push({ message, ...appendix });
  state.addedTokens += price;
  state.tokens += price;
}

/** Whether any of the person's words are missing. Until then an agent needs no quotes: they are all there. */
const hasLostRequests = ({ removed, spans, earlierOmission }: FoldState): boolean =>
  earlierOmission !== undefined ||
  removed.some(({ block }) => block.voice === 'person') ||
  spans.some(({ blocks }) => blocks.some((block) => isPersons(block) && !isWhole(block)));

/** After a cut that left `free` tokens, writes the record of what the person said that is no longer shown. */
export function quoteLasting(job: Job, state: FoldState, free: number): void {
  const carrier = isOn(job, state) && hasLostRequests(state) ? userCarrier(job, state) : undefined;
  if (!carrier || carrier.pinned) return;
  catchUp(job, state, state.unseenFrom);
  const staying = blocksWhere(state.spans, isPersons).map(({ message }) => job.places?.[message] ?? message);
  const tokens = Math.min(allowed(job, RECORD_SHARE, RECORD_TOKENS), free * RECORD_OF_FREE);
  const record = quotesWithin(job, state, RECORD, tokens, (allowance) => state.memory.record(allowance, staying));
  append(state, carrier, record);
}

/** What the person has said since the model last spoke, if it may be followed by quotes. */
function newBlocks(job: Job, state: FoldState): Block[] {
  if (!isOn(job, state)) return [];
  const since = state.spans.findLastIndex(({ blocks }) => blocks.some(({ fromModel }) => fromModel));
  const said = blocksWhere(state.spans.slice(since + 1), isPersons);
  const last = said.at(-1);
  // A message in output that was fed back has had its quotes.
  return last && !last.pinned && !last.earlierNote && takesText(job, last) ? said : [];
}

const asks = (said: readonly Block[]): boolean => questionsIn(saidIn(said)).length > 0;

/** Whether the conversation has lately been mostly talk, as opposed to an agent's work with tools. */
function isChat({ units }: Job, { spans }: FoldState): boolean {
  const { unit } = spans[spans.length - 1];
  // A unit's index is no greater than that of its first message, so the search can begin there.
  const end = units.lastIndexOf(unit, unit.start) + 1;
  const kinds = units.slice(Math.max(0, end - LATELY), end).map(({ kind }) => kind);
  return kinds.filter((kind) => kind === 'exchange').length <= 2 * kinds.filter((kind) => kind === 'user').length;
}

function recalled(job: Job, state: FoldState, said: readonly Block[], tokens: number): ReturnType<typeof quotesWithin> {
  catchUp(job, state, said[0].message);
  return quotesWithin(job, state, RECALLED, tokens, (allowance) => state.memory.bearingOn(saidIn(said), allowance));
}

/**
 * The tokens that the person's new message needs, if `free` may be too few. Only a question in a chat is worth a cut:
 * in the middle of an agent's work, a cut loses more than the quotes bring.
 */
export function tokensToRecall(job: Job, state: FoldState, free: number): number {
  const most = allowed(job, RECALLED_SHARE, RECALLED_TOKENS);
  const said = free < LEAST_FITTING * most ? newBlocks(job, state) : [];
  if (!asks(said) || !isChat(job, state)) return 0;
  return LEAST_FITTING * (recalled(job, state, said, most)?.price ?? 0);
}

/** Follows the person's new message with the removed turns that bear on it, within `free` tokens. */
export function quoteRecalled(job: Job, state: FoldState, free: number): void {
  const said = newBlocks(job, state);
  if (!said.length || !(isChat(job, state) || (asks(said) && hasLostRequests(state)))) return;
  append(
    state,
    said[said.length - 1],
    recalled(job, state, said, Math.min(allowed(job, RECALLED_SHARE, RECALLED_TOKENS), free)),
  );
}
